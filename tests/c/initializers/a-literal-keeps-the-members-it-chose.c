// A later designator goes on with the member that a compound literal chose for a static union.
#include "../check.h"

typedef struct { int x, y; } Point;
typedef union { long first[2]; Point p, q; } Shape;
typedef struct { int tag; Shape u; } Tagged;
typedef union { int none; Tagged t; } Outer;

static Tagged same = {.u = (Shape){.p = {1, 2}}, .u.p.y = 5};
static Tagged other = {.u = (Shape){.p = {1, 2}}, .u.q.y = 5};
static Tagged to_first = {.u = (Shape){.p = {1, 2}}, .u.first[1] = 5};
static Tagged back = {.u.q.x = 9, .u = (Shape){.first = {1, 2}}, .u.first[1] = 5};
static Outer nested = {.t = (Tagged){7, {.p = {1, 2}}}, .t.u.p.y = 5};
static Tagged many[3] = {[0 ... 2].u = (Shape){.p = {1, 2}}, [1].u.p.y = 5};

int main(void) {
    CHECK(same.u.p.x == 1 && same.u.p.y == 5);
    CHECK(other.u.q.x == 0 && other.u.q.y == 5);
    CHECK(to_first.u.first[0] == 0 && to_first.u.first[1] == 5);
    CHECK(back.u.first[0] == 1 && back.u.first[1] == 5);
    CHECK(nested.t.tag == 7 && nested.t.u.p.x == 1 && nested.t.u.p.y == 5);
    CHECK(many[1].u.p.x == 1 && many[1].u.p.y == 5 && many[2].u.p.y == 2);
    return 0;
}
