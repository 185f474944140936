__thread int counter = 5;
static __thread int first = 1, second;
int table[4] = {1, 2, 3, 4};

int answer(void) { return 42; }
int (*address_of_answer(void))(void) { return answer; }
int own_counter(void) { return ++counter; }
int own_statics(void) { return ++first + ++second; }

static int seven(void) { return 7; }
static int (*choose(void))(void) { return seven; }
int chosen(void) __attribute__((ifunc("choose")));
