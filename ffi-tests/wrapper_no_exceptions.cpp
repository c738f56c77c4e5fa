// The same tests, which ffi-tests/run compiles with exceptions off because of this name.
#include "wrapper.cpp"
