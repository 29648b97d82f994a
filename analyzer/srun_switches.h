/* The options of srun(1) that never take the next word as their value, without their dashes. */
#ifndef ANALYZER_SRUN_SWITCHES_H
#define ANALYZER_SRUN_SWITCHES_H

#define SRUN_SWITCHES                                                                           \
    "E H I K O Q V X Z h k l s u v bcast compress contiguous disable-status exact exclusive "   \
    "external-launcher help hold immediate interactive kill-on-bad-exit label multi-prog nice " \
    "no-allocate no-kill overcommit overlap oversubscribe preserve-env propagate pty quiet "    \
    "quit-on-interrupt reboot resv-ports send-libs spread-job test-only unbuffered usage "      \
    "use-min-nodes verbose version x11"

#endif
