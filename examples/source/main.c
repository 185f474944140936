void greet(const char *name);
unsigned checksum(const char *text);

int main(int count, char **words) {
  greet(words[count - 1]);
  return checksum(words[0]) == 0;
}
