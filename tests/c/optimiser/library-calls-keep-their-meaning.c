// flags: -w
// The arguments become constants only through inlining.
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <string.h>
#include "check.h"

static inline const char *text(const char *s) { return s; }
static inline size_t count(size_t n) { return n; }
static int sign(int n) { return (n > 0) - (n < 0); }
static const char padded[8] = "ab", unterminated[2] = {'a', 'b'};
char *volatile hidden = "abcdefgh\xff";
char changing[8] = "abc";

static void queries(void) {
    const char *word = text("hello\0world");
    CHECK_EQ(strlen(word + 1), 4);
    CHECK_EQ(strlen(text(padded) + 5), 0);
    CHECK_EQ(strnlen(text(unterminated), 2), 2);
    CHECK_EQ(strnlen(word, 9), 5);
    CHECK_EQ(sign(strcmp(word, text("help"))), -1);
    CHECK_EQ(sign(strcmp(text("\xff"), word)), 1);
    CHECK_EQ(sign(strcmp(hidden, text(""))), 1);
    CHECK_EQ(sign(strcmp(text(""), hidden + 8)), -1);
    CHECK_EQ(strncmp(word, text("help"), 3), 0);
    CHECK_EQ(strncmp(word, hidden, count(0)), 0);
    CHECK_EQ(sign(memcmp(word, text("hello\0x"), 7)), -1);
    CHECK_EQ(sign(memcmp(hidden + 8, word, count(1))), 1);
    CHECK_EQ(sign(memcmp(hidden, text("baaa"), count(4))), -1);
    CHECK_EQ(sign(memcmp(hidden, text("abcdefga"), count(8))), 1);
    CHECK_EQ(memcmp(hidden, text("abcdefg"), count(7)), 0);
    CHECK(memcmp(hidden, text("abd"), count(3)) != 0);
    CHECK(strchr(word, 'l') == word + 2 && strrchr(word, 'l') == word + 3);
    CHECK(strchr(word, 0) == word + 5 && !strchr(word, 'w') && strchr(word, 'e' + 256) == word + 1);
    CHECK(memchr(word, 'w', 8) == word + 6 && !memchr(word, 'w', 6));
    changing[1] = 0;
    CHECK_EQ(strlen(text(changing)), 1);
}

static void copies(void) {
    char line[40];
    CHECK(memset(line, 'x' + 256, count(39)) == line);
    line[39] = 0;
    CHECK(strcpy(line, text("one")) == line && line[4] == 'x');
    CHECK(stpcpy(line + 3, text("two")) == line + 6);
    CHECK(strcat(line, text("!")) == line);
    CHECK_STR(line, "onetwo!");
    CHECK(memmove(line + 1, line, count(8)) == line + 1);
    CHECK_STR(line, "oonetwo!");
    memmove(line, line + 2, count(7));
    CHECK_STR(line, "netwo!");
    CHECK(mempcpy(line, hidden, count(3)) == line + 3);
    CHECK_STR(line, "abcwo!");
    CHECK(strncpy(line, text("z"), count(4)) == line && !memcmp(line, "z\0\0\0o!", 7));
    strncpy(line, text("pqrs"), count(2));
    CHECK_STR(line, "pq");
    CHECK_EQ(sprintf(line, text("plain")), 5);
    CHECK_STR(line, "plain");
    CHECK_EQ(sprintf(line, text("%s"), text("100%")), 4);
    CHECK_STR(line, "100%");
    CHECK_EQ(sprintf(line, text("%%")), 1);
}

static void output(void) {
    char written[40] = "";
    FILE *file = fmemopen(written, sizeof written, "w");
    fprintf(file, "one ");
    fprintf(file, "%s", "two%");
    fprintf(file, "%c", ' ');
    fprintf(file, "%%");
    fprintf(file, "");
    fputs("3", file);
    fprintf(file, "%s", hidden + 7);
    CHECK_EQ(fprintf(file, "end"), 3);
    fclose(file);
    CHECK_STR(written, "one two% %3h\xff" "end");
}

int main(void) {
    volatile double three = 3;
    queries();
    copies();
    output();
    CHECK_DOUBLE(pow(three, 2), 9);
    CHECK_DOUBLE(pow(three, 1), 3);
}
