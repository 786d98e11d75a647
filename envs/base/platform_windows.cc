#ifdef _WIN32

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <windows.h>
// It needs the one above.
#include <shellapi.h>

#include <algorithm>
#include <system_error>

#include "envs/base/platform_system.h"

namespace gridcade {
namespace {

// A console's handler can reach only globals.
DWORD saved_mode;
std::string_view saved_farewell;

std::wstring Wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string Narrow(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  const auto size = static_cast<int>(wide.size());
  text.resize(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr));
  return text;
}

HANDLE HandleOf(Stream stream) {
  return GetStdHandle(stream == Stream::kOutput ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

// Returning false lets the process end.
BOOL WINAPI RestoreTerminal(DWORD /*event*/) {
  SetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), saved_mode);
  DWORD written = 0;
  WriteFile(HandleOf(Stream::kOutput), saved_farewell.data(),
            static_cast<DWORD>(saved_farewell.size()), &written, nullptr);
  return FALSE;
}

[[noreturn]] void Fail(const std::string& what) {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), what);
}

}  // namespace

int AvailableCpus() { return std::max<int>(1, GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)); }

int ForkDepth() { return 0; }

void* AllocateAligned(size_t alignment, size_t bytes) { return _aligned_malloc(bytes, alignment); }

void FreeAligned(void* block) { _aligned_free(block); }

void AskForHugePages(void* /*block*/, size_t /*bytes*/) {}

std::filesystem::path FilePath(std::string_view path) { return Wide(path); }

std::FILE* OpenToRead(const std::string& path) { return _wfopen(Wide(path).c_str(), L"rb"); }

// Others may read the file, but not open it for writing, whichever machine they are on.
std::shared_ptr<void> TryLockFolder(const std::string& path) {
  const HANDLE file = CreateFileW(Wide(path + "/.lock").c_str(), GENERIC_WRITE, FILE_SHARE_READ,
                                  nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file != INVALID_HANDLE_VALUE) return {file, CloseHandle};
  if (GetLastError() != ERROR_SHARING_VIOLATION) Fail("can't lock " + path);
  return nullptr;
}

std::vector<std::string> ArgumentsOfProgram(int argc, char** /*argv*/) {
  const std::shared_ptr<wchar_t*[]> words(CommandLineToArgvW(GetCommandLineW(), &argc), LocalFree);
  std::vector<std::string> arguments;
  for (int i = 1; words && i < argc; ++i) arguments.push_back(Narrow(words[i]));
  return arguments;
}

void PrepareTerminal() {
  for (const Stream stream : {Stream::kOutput, Stream::kError}) {
    if (DWORD mode = 0; GetConsoleMode(HandleOf(stream), &mode)) {
      SetConsoleMode(HandleOf(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
      SetConsoleOutputCP(CP_UTF8);
    }
  }
}

bool IsTerminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(HandleOf(stream), &mode) != 0;
}

TerminalSize SizeOfTerminal(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (!GetConsoleScreenBufferInfo(HandleOf(stream), &screen)) return {};
  const SMALL_RECT& window = screen.srWindow;
  return {window.Right - window.Left + 1, window.Bottom - window.Top + 1};
}

RawKeyboard::RawKeyboard(std::string_view farewell)
    : connected_(GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &saved_mode) != 0) {
  saved_farewell = farewell;
  SetConsoleCtrlHandler(RestoreTerminal, TRUE);
  SetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), ENABLE_PROCESSED_INPUT);
}

RawKeyboard::~RawKeyboard() {
  RestoreTerminal(0);
  SetConsoleCtrlHandler(RestoreTerminal, FALSE);
}

std::string RawKeyboard::Read(std::chrono::milliseconds wait) {
  const auto milliseconds = static_cast<DWORD>(std::max<int64_t>(wait.count(), 0));
  if (!connected_) {
    Sleep(milliseconds);
    return {};
  }
  const HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
  if (WaitForSingleObject(input, milliseconds) != WAIT_OBJECT_0) return {};
  INPUT_RECORD record;
  DWORD count = 0;
  connected_ = ReadConsoleInputW(input, &record, 1, &count) != 0;
  if (count == 0 || record.EventType != KEY_EVENT) return {};
  const KEY_EVENT_RECORD& key = record.Event.KeyEvent;
  return key.bKeyDown && key.uChar.UnicodeChar != 0 ? Narrow({&key.uChar.UnicodeChar, 1}) : "";
}

}  // namespace gridcade

#endif
