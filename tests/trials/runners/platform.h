// Between a trial's program and its system.
#pragma once

// Reads one call of one operator, makes it, and returns 0 if that went well.
int run_call();

// From standard input.
void read_call(void* bytes, unsigned count);
void platform_put(char c);
[[noreturn]] void platform_abort();
