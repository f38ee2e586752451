#include <stdio.h>

long sum_to(long), through_table(void), choose(long);
void integers(long, long, long *), floats(double, long);
extern int counter;
char letters[] = "abcd";

int main(void) {
    long results[16] = {0};
    integers(-14, 3, results);
    for (int index = 0; index < 16; index++) printf("%ld ", results[index]);
    printf("\n%ld %ld\n", sum_to(100), sum_to(0x7fffffffffffffff));
    floats(3.5, 4);
    counter = 2;
    printf("%ld ", through_table());
    printf("%c\n", (int)through_table());
    printf("%ld %ld %ld %ld %ld\n", choose(0), choose(1), choose(2), choose(3), choose(-1));
}
