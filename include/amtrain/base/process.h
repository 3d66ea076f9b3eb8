/* Running other programs, without a shell. */
#ifndef AMTRAIN_BASE_PROCESS_H
#define AMTRAIN_BASE_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts arguments[0], from PATH unless it has a slash, with no input and all its output in the
 * file `log`. It is killed if the calling thread ends. Returns -1, with errno set, if it cannot
 * start. */
pid_t amt_process_start(const char *const *arguments, const char *log);

/* Whether it has ended, without waiting; `status` is then waitpid's. */
bool amt_process_poll(pid_t process, int *status);

/* Returns when it is gone. */
void amt_process_kill(pid_t process);

#endif
