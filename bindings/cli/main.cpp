// zarrctl.
#include "program.h"

int main(int argc, char** argv) { return run_program(zarrctl::zarrctl_program(), argc, argv); }
