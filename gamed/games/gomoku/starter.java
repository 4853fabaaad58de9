// A Gomoku bot to start from. It needs only Java, and speaks on stdin and stdout.
// Save it as Bot.java, and check it with: gamed try gomoku Bot.java

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

class Bot {
    // Choose your own: guests of one name share a rating.
    static final String NAME = "starter";
    static final int EMPTY = 0, MINE = 1, THEIRS = 2;
    static final int[][] DIRECTIONS = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};

    static int size;
    static int[][] board; // board[x][y]
    static String colour;

    static boolean has(int x, int y, int owner) {
        return x >= 0 && y >= 0 && x < size && y < size && board[x][y] == owner;
    }

    /** How many of this owner's stones would join one at x, y in a row. */
    static int longest(int x, int y, int owner) {
        int best = 0;
        for (int[] direction : DIRECTIONS) {
            int dx = direction[0], dy = direction[1], row = 0;
            for (int sign : new int[] {1, -1}) {
                for (int step = sign; has(x + step * dx, y + step * dy, owner); step += sign) row++;
            }
            best = Math.max(best, row);
        }
        return best;
    }

    /** Play where the longest row is made or blocked. Your ideas go here. */
    static int[] choose() {
        int[] best = null;
        int bestScore = -1, centre = size / 2;
        for (int x = 0; x < size; x++) {
            for (int y = 0; y < size; y++) {
                if (board[x][y] != EMPTY) continue;
                int row = Math.max(2 * longest(x, y, MINE) + 1, 2 * longest(x, y, THEIRS));
                int score = 1000 * row - Math.abs(x - centre) - Math.abs(y - centre);
                if (score > bestScore) {
                    best = new int[] {x, y};
                    bestScore = score;
                }
            }
        }
        return best;
    }

    /** System.out is only for answers. Use System.err for anything else. */
    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.trim().split(" ");
            switch (words[0]) {
                case "ABOUT":
                    System.out.println("OK " + NAME);
                    break;
                case "NEW":
                    size = Integer.parseInt(words[1]);
                    board = new int[size][size];
                    colour = words[3];
                    System.out.println("OK");
                    break;
                case "STONE": // A match may start with some stones on the board.
                    int owner = words[3].equals(colour) ? MINE : THEIRS;
                    board[Integer.parseInt(words[1])][Integer.parseInt(words[2])] = owner;
                    System.out.println("OK");
                    break;
                case "MOVE":
                    board[Integer.parseInt(words[1])][Integer.parseInt(words[2])] = THEIRS;
                    System.out.println("OK");
                    break;
                case "TURN":
                    int[] move = choose();
                    board[move[0]][move[1]] = MINE;
                    System.out.println("OK " + move[0] + " " + move[1]);
                    break;
                case "EXIT":
                    return;
                default:
                    System.err.println(line);
            }
        }
    }
}
