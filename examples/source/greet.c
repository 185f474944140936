#include <stdio.h>

void greet(const char *name) { printf("Hello, %s. This is %s.\n", name, __FILE__); }
