#include "amtrain/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* posix_spawn could not tie the child's life to its parent's. Returns only on failure. */
static void become(const char *const *arguments, const char *log, pid_t parent) {
    const int input = open("/dev/null", O_RDONLY | O_CLOEXEC),
              output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (input >= 0 && output >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
        prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
        execvp(arguments[0], (char *const *)arguments);
}

pid_t amt_process_start(const char *const *arguments, const char *log) {
    int report[2], cause = 0; /* the pipe closes on success, and otherwise carries errno */
    if (pipe2(report, O_CLOEXEC) != 0)
        return -1;
    const pid_t parent = getpid(), child = fork();
    if (child == 0) {
        become(arguments, log, parent);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) > 0 ? 127 : 126);
    }
    cause = child < 0 ? errno : 0;
    close(report[1]);
    if (child > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(child, NULL, 0);
    close(report[0]);
    errno = cause;
    return cause ? -1 : child;
}

bool amt_process_poll(pid_t process, int *status) {
    *status = 0;
    return waitpid(process, status, WNOHANG) != 0;
}

void amt_process_kill(pid_t process) {
    kill(process, SIGKILL);
    waitpid(process, NULL, 0);
}
