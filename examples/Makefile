# make                        builds the examples for the CPU
# make TARGETDP_TARGET=cuda   builds them for a GPU (run make clean first)
# make lattice-boltzmann-mpi  builds the one that needs MPI
# make run                    runs them

CC = targetdp-cc
CFLAGS = -O2 -Wall -Wextra
LDLIBS = -lm

PROGRAMS = scale own-reduction lattice-boltzmann matrix-multiply sparse-product jacobi window-minimum data-region \
           axpy-devices stencil-devices

all: $(PROGRAMS)

%: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< $(LDLIBS) -o $@

lattice-boltzmann lattice-boltzmann-mpi: driver.h duct-exact.h duct-kernels.h
lattice-boltzmann: duct-picture.h png-writer.h
lattice-boltzmann-mpi: CFLAGS += --cc=mpicc
stencil-devices: driver.h

run: all
	for program in $(PROGRAMS); do ./$$program || exit; done

clean:
	rm -f $(PROGRAMS) lattice-boltzmann-mpi duct.png

.PHONY: all run clean
