struct bits { int low : 3; struct bits *next; } head;
int leaf(int);
static inline int twice(int x) { return leaf(x) * 2; }
static inline int inner(int x) { return twice(x) + x; }
int sum(int x) {
  int total = inner(x);
  { int more = twice(total); total += leaf(more); }
  return total;
}
