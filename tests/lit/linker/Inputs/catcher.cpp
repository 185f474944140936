#include "shape.h"
#include <pthread.h>

static void *attempt(void *code) {
  thread_local Guard at_thread_exit;
  try {
    fail();
  } catch (Failure &failure) {
    *static_cast<int *>(code) = failure.code;
  }
  return nullptr;
}

int main() {
  pthread_t thread;
  int code = 0;
  pthread_create(&thread, nullptr, attempt, &code);
  pthread_join(thread, nullptr);
  return code == 3 && shared_count() == 2 ? 0 : 1;
}
