// The little of XLA's stable C interface for foreign functions that the handler uses. It is
// declared here so that building needs no JAX, and a test checks it against jaxlib's own header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gridcade::xla {

// Every structure starts so.
struct Head {
  size_t size;
  struct Extension* extensions;
};

struct Extension {
  size_t size;
  int type;
  Extension* next;
};
inline constexpr int kMetadataExtension = 1;

struct Version {
  Head head;
  int major_number;
  int minor_number;
};
inline constexpr int kMajorVersion = 0;
// XLA refuses a handler that is newer than itself, or much older.
inline constexpr int kNewestMinorVersion = 3;

struct Metadata {
  size_t size;
  Version version;
  uint32_t traits;
};

// With this, a call only asks for the handler's metadata.
struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct Buffer {
  Head head;
  int type;
  void* data;
  int64_t rank;
  int64_t* dimensions;
};

struct Buffers {
  Head head;
  int64_t count;
  int* kinds;
  Buffer** items;
};

struct ArrayAttribute {
  int type;
  size_t count;
  void* data;
};

struct Attributes {
  Head head;
  int64_t count;
  int* kinds;
  void** names;
  void** items;
};
inline constexpr int kArrayAttribute = 1;
inline constexpr int kInt64 = 5;
inline constexpr int kUint8 = 6;
inline constexpr int kFloat32 = 11;

struct Error;
struct Context;

struct NewError {
  Head head;
  const char* message;
  int code;
};
inline constexpr int kInvalidArgument = 3;
inline constexpr int kInternal = 13;

struct Api {
  Head head;
  Version version;
  const void* internal;
  Error* (*new_error)(NewError* arguments);
};

struct CallFrame {
  Head head;
  const Api* api;
  Context* context;
  int stage;
  Buffers inputs;
  Buffers outputs;
  Attributes attributes;
};

}  // namespace gridcade::xla
