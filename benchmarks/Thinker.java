import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Scanner;

/** A Gomoku engine that spends args[0] seconds of CPU on each move, in a new thread. */
public class Thinker {
    static volatile long[] garbage;

    public static void main(String[] args) throws InterruptedException {
        long nanoseconds = (long) (Double.parseDouble(args[0]) * 1e9);
        var clock = ManagementFactory.getThreadMXBean();
        Runnable compute = () -> {
            while (clock.getCurrentThreadCpuTime() < nanoseconds) garbage = new long[100];
        };
        var free = new ArrayList<String>();
        for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
            String[] words = lines.nextLine().split(" ", 2);
            String reply = "OK";
            if (words[0].equals("EXIT")) return;
            if (words[0].equals("NEW")) {
                int size = Integer.parseInt(words[1].split(" ")[0]);
                free.clear();
                for (int cell = 0; cell < size * size; cell++) free.add(cell % size + " " + cell / size);
            }
            if (words[0].equals("MOVE")) free.remove(words[1]);
            if (words[0].equals("TURN")) {
                var worker = new Thread(compute);
                worker.start();
                worker.join();
                reply = "OK " + free.remove(free.size() - 1);
            }
            System.out.println(reply);
        }
    }
}
