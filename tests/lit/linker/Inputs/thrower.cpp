#include "shape.h"

void fail() {
  Guard guard;
  throw Failure();
}
