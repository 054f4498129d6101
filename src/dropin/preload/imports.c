#include "dropin/preload/imports.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers. */

struct replacing {
  const char* library;
  const struct import* imports;
  bool has_failed;
};

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info* object, ElfW(Word) type) {
  for (int i = 0; i < object->dlpi_phnum; ++i) {
    if (object->dlpi_phdr[i].p_type == type) return &object->dlpi_phdr[i];
  }
  return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info* object, int tag) {
  const ElfW(Phdr)* segment = segment_of(object, PT_DYNAMIC);
  if (segment == NULL) return 0;
  for (const ElfW(Dyn)* entry = (void*)(object->dlpi_addr + segment->p_vaddr); entry->d_tag != DT_NULL;
       ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

/* Some loaders have already added the object's address. */
static const void* dynamic_table(const struct dl_phdr_info* object, int tag) {
  const uintptr_t value = dynamic_value(object, tag);
  return (void*)(value < object->dlpi_addr ? object->dlpi_addr + value : value);
}

/* The loader has made the whole pages of PT_GNU_RELRO read-only. */
static bool store_address(const struct dl_phdr_info* object, uintptr_t slot, void* address) {
  const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
  const uintptr_t page = slot - slot % page_size;
  const ElfW(Phdr)* fixed = segment_of(object, PT_GNU_RELRO);
  const uintptr_t start = fixed != NULL ? object->dlpi_addr + fixed->p_vaddr : 0;
  const bool is_read_only =
      fixed != NULL && page + page_size > start && page + page_size <= start + fixed->p_memsz;
  if (is_read_only && mprotect((void*)page, page_size, PROT_READ | PROT_WRITE) != 0) return false;
  *(void**)slot = address;
  return !is_read_only || mprotect((void*)page, page_size, PROT_READ) == 0;
}

static void replace_in_table(const struct dl_phdr_info* object, int table_tag, int size_tag,
                             struct replacing* work) {
  const ElfW(Sym)* symbols = dynamic_table(object, DT_SYMTAB);
  const char* names = dynamic_table(object, DT_STRTAB);
  const ElfW(Rela)* relocations = dynamic_table(object, table_tag);
  const size_t count = dynamic_value(object, size_tag) / sizeof *relocations;
  for (size_t i = 0; i < count; ++i) {
    const ElfW(Sym)* symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    if (symbol->st_name == 0 || symbol->st_shndx != SHN_UNDEF) continue;
    for (const struct import* each = work->imports; each->name != NULL; ++each) {
      if (strcmp(each->name, names + symbol->st_name) == 0 &&
          !store_address(object, object->dlpi_addr + relocations[i].r_offset, each->replacement))
        work->has_failed = true;
    }
  }
}

static int replace_in_object(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  struct replacing* work = data;
  if (object->dlpi_name[0] != '\0' && strstr(object->dlpi_name, work->library) == NULL) return 0;
  replace_in_table(object, DT_JMPREL, DT_PLTRELSZ, work);
  replace_in_table(object, DT_RELA, DT_RELASZ, work);
  return 0;
}

bool replace_imports(const char* library, const struct import* imports) {
  if (sizeof(void*) != 8) return false; /* 32-bit systems have other tables */
  struct replacing work = {library, imports, false};
  dl_iterate_phdr(replace_in_object, &work);
  return !work.has_failed;
}

/* NOLINTEND(performance-no-int-to-ptr) */
