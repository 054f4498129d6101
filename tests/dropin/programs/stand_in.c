/* With ANSWER it is a libnetcdf that touches nothing and gives that status. Without, it is a user of one. */
#ifdef ANSWER
const char* nc_inq_libvers(void) { return "stand-in"; }
int nc_open() { return ANSWER; }
int nc__create() { return ANSWER; }
int nc_create(const char* path, int mode, int* id) { return nc__create(path, mode, 0L, 0L, id); }
#else
int nc_open(const char* path, int mode, int* id);
int nc_create(const char* path, int mode, int* id);

int use(int creates, const char* path) {
  int id = 0;
  volatile int status = creates ? nc_create(path, 0, &id) : nc_open(path, 0, &id);
  return status;
}
#endif
