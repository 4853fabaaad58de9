/* A Gomoku bot that takes the first free cell. */
#include <stdio.h>
#include <string.h>

int main(void) {
    static char taken[100 * 100];
    char line[256];
    int size = 0, x, y;
    while (fgets(line, sizeof line, stdin) && strncmp(line, "EXIT", 4)) {
        if (sscanf(line, "NEW %d", &size) == 1) memset(taken, 0, sizeof taken);
        if (sscanf(line, "STONE %d %d", &x, &y) == 2) taken[y * size + x] = 1;
        if (sscanf(line, "MOVE %d %d", &x, &y) == 2) taken[y * size + x] = 1;
        if (strncmp(line, "TURN", 4)) {
            puts("OK");
        } else {
            int cell = (int)strlen(taken);
            taken[cell] = 1;
            printf("OK %d %d\n", cell % size, cell / size);
        }
        fflush(stdout);
    }
    return 0;
}
