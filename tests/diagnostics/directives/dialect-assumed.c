void fetch(double *x, int n) {
#pragma acc update host(x[1:n])
//      ^ W0503 nothing shows this `update`'s dialect
}

/* These mean the same in both dialects, or belong to only one. */
void fetch_more(double *x, int n) {
#pragma acc update host(n, x[1])
#pragma acc update self(x[1:n])
}
