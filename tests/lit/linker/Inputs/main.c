#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

extern __thread int counter;
extern int table[4], missing __attribute__((weak));
int answer(void), __real_answer(void), own_counter(void), own_statics(void), chosen(void);
int (*address_of_answer(void))(void);

static __thread char aligned[3] __attribute__((aligned(64))) = "ab";
static int order, wrapped_calls;
int common_variable __attribute__((common));
static const int entry __attribute__((section("entries"), used)) = 9;
extern const int __start_entries[], __stop_entries[];

__attribute__((constructor(200))) static void later(void) { order = order * 10 + 2; }
__attribute__((constructor(150))) static void sooner(void) { order = order * 10 + 1; }

int __wrap_answer(void) { return wrapped_calls++, __real_answer(); }

static void *thread(void *result) {
  CHECK(own_counter() == 6 && counter == 6 && own_statics() == 3);
  CHECK((long)aligned % 64 == 0 && aligned[1]++ == 'b');
  return result;
}

int main(void) {
  pthread_t other;
  void *result;
  CHECK(order == 12 && !&missing && !common_variable++ && table[3] == 4 && chosen() == 7);
  CHECK(__stop_entries - __start_entries == 1 && *__start_entries == 9);
  CHECK(answer() == 42 && address_of_answer() == __real_answer);
  CHECK(wrapped_calls == 1);
  thread(0);
  CHECK(!pthread_create(&other, 0, thread, &order) && !pthread_join(other, &result) && result == &order);
  CHECK(strtol("99999999999999999999", 0, 10) && errno == ERANGE);
  if (getauxval(AT_BASE)) {
    int (*statics)(void) = dlsym(dlopen("./plugin.so", RTLD_LAZY), "own_statics");
    CHECK(statics && statics() == 3 && statics() == 5);
  }
  return 0;
}
