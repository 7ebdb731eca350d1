/* Files that the user names as input. */
#ifndef WH_IO_INPUT_FILE_H
#define WH_IO_INPUT_FILE_H

/* Why this is no file to read, or NULL. Opening a pipe would wait for ever, and input may be read twice. */
const char *wh_input_file_fault(const char *path);

#endif
