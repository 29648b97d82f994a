/* Each copies a file with one random change, the same for the same seed. They end the program if they cannot.
 */
#ifndef TESTS_SUPPORT_DAMAGE_H
#define TESTS_SUPPORT_DAMAGE_H

void damage_text(const char *from, const char *to, unsigned *seed);  /* lines, numbers and punctuation */
void damage_bytes(const char *from, const char *to, unsigned *seed); /* flipped bits, or cut short */
void damage_rows(const char *from, const char *to, unsigned *seed);  /* the values and rows of a database */

#endif
