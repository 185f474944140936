unsigned checksum(const char *text) {
  unsigned sum = SEED;
  while (*text) sum = sum * 31 + *text++;
  return sum;
}
