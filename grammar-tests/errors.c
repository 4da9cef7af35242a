/* An error in one function does not hide the next function, or its errors. */
void first(int a) {
  a = 1
  a = 2;
}

void second(int a) { a++; }

void third(int a) {
  a = a * ;
  unknown b;
}
