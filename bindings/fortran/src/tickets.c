/* The open handles of this process. Fortran copies a derived type without telling us, so a type holds a
 * ticket and not the handle: once any copy is closed, the ticket of every copy is void. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

/* A ticket is a slot's index in its low half, and the number of that slot's use in its high half. */
typedef struct {
  void* handle;
  uint32_t use, next_free;
} slot;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static slot* slots;
static uint32_t capacity, first_free;

static int grow(void) {
  if (capacity > UINT32_MAX / 2) return 0;
  const uint32_t larger = capacity ? 2 * capacity : 64;
  slot* moved = realloc(slots, larger * sizeof *slots);
  if (!moved) return 0;
  for (slots = moved; capacity < larger; ++capacity) slots[capacity] = (slot){NULL, 0, capacity + 1};
  return 1;
}

/* Returns a ticket for `handle`, or 0 if no memory is left. */
uint64_t zarr_fortran_issue(void* handle) {
  uint64_t ticket = 0;
  pthread_mutex_lock(&mutex);
  if (first_free < capacity || grow()) {
    slot* chosen = &slots[first_free];
    chosen->handle = handle;
    chosen->use = chosen->use % UINT32_MAX + 1;
    ticket = (uint64_t)chosen->use << 32 | first_free;
    first_free = chosen->next_free;
  }
  pthread_mutex_unlock(&mutex);
  return ticket;
}

static void* find(uint64_t ticket, int redeem) {
  const uint32_t index = (uint32_t)ticket;
  pthread_mutex_lock(&mutex);
  void* handle = index < capacity && slots[index].use == ticket >> 32 ? slots[index].handle : NULL;
  if (handle && redeem) {
    slots[index].handle = NULL;
    slots[index].next_free = first_free;
    first_free = index;
  }
  pthread_mutex_unlock(&mutex);
  return handle;
}

/* Returns the handle, or NULL for a void ticket. */
void* zarr_fortran_look_up(uint64_t ticket) { return find(ticket, 0); }

/* The same, and voids the ticket. */
void* zarr_fortran_redeem(uint64_t ticket) { return find(ticket, 1); }
