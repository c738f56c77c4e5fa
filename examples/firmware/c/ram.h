// Hands out the free RAM. The host chooses the sizes here; a product would use static arrays.

#ifndef RAM_H
#define RAM_H

#include <stddef.h>

// Takes `size` bytes for good, or reports that there are too few and resets the board.
void *ram_take(size_t size);

// The same for a size that the traffic demands, and not the user.
void *ram_need(size_t size);

// What is left. It can serve as scratch until the next `ram_take`.
void *ram_spare(void);
size_t ram_spare_size(void);

#endif
