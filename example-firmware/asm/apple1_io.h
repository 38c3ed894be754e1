/* The Apple 1, as both the firmware and the C code that uploads it see it. */
#ifndef APPLE1_IO_H
#define APPLE1_IO_H

#define DISPLAY 0xD012       /* takes a character; bit 7 is set while it is busy */
#define MONITOR 0xFF1F       /* where the monitor asks for the next line */
#define BYTES_PER_LINE 8     /* so many fit on a row of the screen, behind an address */

#endif
