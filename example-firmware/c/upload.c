/* Turns the linked image into the keystrokes that enter and start it in the Apple 1's monitor. */

#include <stddef.h>

#include "apple1.h"
#include "apple1_io.h"

struct keys {
    char *buffer;
    size_t capacity, length;
};

static void press(struct keys *keys, char key) {
    if (keys->length < keys->capacity) {
        keys->buffer[keys->length] = key;
    }
    keys->length++;
}

static void press_hex(struct keys *keys, unsigned value, int digits) {
    while (digits-- > 0) {
        press(keys, "0123456789ABCDEF"[(value >> 4 * digits) & 15]);
    }
}

/* Writes at most `capacity` keys, and returns how many there are in all. */
size_t apple1_upload(char *buffer, size_t capacity) {
    struct keys keys = {buffer, capacity, 0};
    for (unsigned offset = 0; offset < sizeof apple1_image; offset++) {
        if (offset % BYTES_PER_LINE == 0) {
            press(&keys, '\r');
            press_hex(&keys, APPLE1_LOAD + offset, 4);
            press(&keys, ':');
        }
        press(&keys, ' ');
        press_hex(&keys, apple1_image[offset], 2);
    }
    press(&keys, '\r');
    press_hex(&keys, APPLE1_SYM_START, 4);
    press(&keys, 'R');
    press(&keys, '\r');
    return keys.length;
}
