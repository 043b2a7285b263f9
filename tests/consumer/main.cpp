#include <sizediff/sizediff.h>

#include <iostream>

int main(int /*count*/, char** words) try {
  std::cout << sizediff::compare_builds(words[1], words[2]).delta() << '\n';
} catch (const sizediff::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
