// A Gomoku bot to start from. It needs only a C++ compiler, and speaks on stdin and stdout.
// Save it as bot.cpp, and check it with: gamed try gomoku bot.cpp

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

const std::string NAME = "starter";  // Choose your own: guests of one name share a rating.

enum Cell { EMPTY, MINE, THEIRS };

int board_size = 0;
std::vector<std::vector<Cell>> board;  // board[x][y]
std::string colour;

bool has(int x, int y, Cell owner) {
    return x >= 0 && y >= 0 && x < board_size && y < board_size && board[x][y] == owner;
}

// How many of this owner's stones would join one at x, y in a row.
int longest(int x, int y, Cell owner) {
    const int directions[4][2] = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    int best = 0;
    for (const auto &direction : directions) {
        int dx = direction[0], dy = direction[1], row = 0;
        for (int sign : {1, -1}) {
            for (int step = sign; has(x + step * dx, y + step * dy, owner); step += sign) row++;
        }
        best = std::max(best, row);
    }
    return best;
}

// Play where the longest row is made or blocked. Your ideas go here.
std::pair<int, int> choose() {
    std::pair<int, int> best;
    int best_score = -1, centre = board_size / 2;
    for (int x = 0; x < board_size; x++) {
        for (int y = 0; y < board_size; y++) {
            if (board[x][y] != EMPTY) continue;
            int row = std::max(2 * longest(x, y, MINE) + 1, 2 * longest(x, y, THEIRS));
            int score = 1000 * row - std::abs(x - centre) - std::abs(y - centre);
            if (score > best_score) {
                best = {x, y};
                best_score = score;
            }
        }
    }
    return best;
}

// std::cout is only for answers, and std::endl flushes each. Use std::cerr for anything else.
int main() {
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words(line);
        std::string command;
        words >> command;
        if (command == "ABOUT") {
            std::cout << "OK " << NAME << std::endl;
        } else if (command == "NEW") {
            int length;
            words >> board_size >> length >> colour;
            board.assign(board_size, std::vector<Cell>(board_size, EMPTY));
            std::cout << "OK" << std::endl;
        } else if (command == "STONE") {  // A match may start with some stones on the board.
            int x, y;
            std::string stone_colour;
            words >> x >> y >> stone_colour;
            board[x][y] = stone_colour == colour ? MINE : THEIRS;
            std::cout << "OK" << std::endl;
        } else if (command == "MOVE") {
            int x, y;
            words >> x >> y;
            board[x][y] = THEIRS;
            std::cout << "OK" << std::endl;
        } else if (command == "TURN") {
            std::pair<int, int> move = choose();
            board[move.first][move.second] = MINE;
            std::cout << "OK " << move.first << " " << move.second << std::endl;
        } else if (command == "EXIT") {
            break;
        } else {
            std::cerr << line << std::endl;
        }
    }
}
