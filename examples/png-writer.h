/* Writes an RGB image as a PNG file, uncompressed, with no library. */
#ifndef PNG_WRITER_H
#define PNG_WRITER_H

#include <stdint.h>
#include <stdio.h>

typedef struct {
  FILE *file;
  uint32_t crc;
} png_stream;

static void png_byte(png_stream *png, uint32_t byte) {
  fputc(byte & 0xff, png->file);
  png->crc ^= byte & 0xff;
  for (int bit = 0; bit < 8; bit++) png->crc = (png->crc >> 1) ^ (png->crc & 1 ? 0xedb88320 : 0);
}

static void png_bytes(png_stream *png, const char *bytes, int count) {
  for (int i = 0; i < count; i++) png_byte(png, (unsigned char)bytes[i]);
}

static void png_word(png_stream *png, uint32_t word) {
  for (int shift = 24; shift >= 0; shift -= 8) png_byte(png, word >> shift);
}

static void png_begin_chunk(png_stream *png, const char *type, uint32_t length) {
  png_word(png, length);
  png->crc = 0xffffffff;
  png_bytes(png, type, 4);
}

static void png_end_chunk(png_stream *png) { png_word(png, ~png->crc); }

/* A zlib stream with one stored block for each row. A row starts with its filter type, zero. */
static void png_pixels(png_stream *png, const unsigned char *rgb, uint32_t width, uint32_t height) {
  const uint32_t row_bytes = 1 + 3 * width;
  uint32_t adler_low = 1, adler_high = 0;
  png_begin_chunk(png, "IDAT", 2 + height * (5 + row_bytes) + 4);
  png_bytes(png, "\x78\x01", 2);
  for (uint32_t row = 0; row < height; row++) {
    const uint32_t header[] = {row == height - 1, row_bytes, row_bytes >> 8, ~row_bytes, ~row_bytes >> 8};
    for (int i = 0; i < 5; i++) png_byte(png, header[i]);
    for (uint32_t i = 0; i < row_bytes; i++) {
      const uint32_t byte = i == 0 ? 0 : *rgb++;
      png_byte(png, byte);
      adler_low = (adler_low + byte) % 65521;
      adler_high = (adler_high + adler_low) % 65521;
    }
  }
  png_word(png, adler_high << 16 | adler_low);
  png_end_chunk(png);
}

/* Rows run from the top, and are at most 21,844 pixels wide. Returns whether the file was written. */
static int write_png(const char *path, const unsigned char *rgb, uint32_t width, uint32_t height) {
  png_stream png = {fopen(path, "wb"), 0};
  if (!png.file) return 0;
  png_bytes(&png, "\x89PNG\r\n\x1a\n", 8);
  png_begin_chunk(&png, "IHDR", 13);
  png_word(&png, width);
  png_word(&png, height);
  png_bytes(&png, "\x08\x02\0\0\0", 5); /* 8 bits a channel, RGB, not interlaced */
  png_end_chunk(&png);
  png_pixels(&png, rgb, width, height);
  png_begin_chunk(&png, "IEND", 0);
  png_end_chunk(&png);
  const int is_complete = !ferror(png.file);
  return fclose(png.file) == 0 && is_complete;
}

#endif
