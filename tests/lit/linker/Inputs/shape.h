struct Failure {
  virtual ~Failure() {}
  int code = 3;
};
inline int &shared_count() {
  static int count;
  return count;
}
struct Guard {
  ~Guard() { shared_count()++; }
};
void fail();
