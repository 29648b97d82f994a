/* An NFS client trusts the names that it has looked up, or found missing, for up to a minute. A run's name
 * could then still lead to the earlier run. These make it ask the server whether the directory changed. */
#ifndef BASE_REFRESH_H
#define BASE_REFRESH_H

void refresh_directory(const char *directory);
void refresh_parent(const char *path);

#endif
