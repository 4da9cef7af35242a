# make                        builds the examples for the CPU
# make TARGETDP_TARGET=cuda   builds them for a GPU (run make clean first)
# make run                    runs them

CC = targetdp-cc
CFLAGS = -O2 -Wall -Wextra
LDLIBS = -lm

PROGRAMS = scale own-reduction lattice-boltzmann matrix-multiply sparse-product jacobi window-minimum data-region

all: $(PROGRAMS)

%: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< $(LDLIBS) -o $@

lattice-boltzmann: duct-picture.h png-writer.h

run: all
	for program in $(PROGRAMS); do ./$$program || exit; done

clean:
	rm -f $(PROGRAMS) duct.png

.PHONY: all run clean
