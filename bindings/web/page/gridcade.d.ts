// The module that Emscripten writes, with what ../CMakeLists.txt has it export.

export interface Module {
  _GridcadeCall(request: number): number;
  _free(address: number): void;
  stringToNewUTF8(text: string): number;
  UTF8ToString(address: number): string;
  /** A new array whenever the memory grows. */
  HEAPU8: Uint8Array<ArrayBuffer>;
  FS: {
    mkdir(path: string): void;
    chdir(path: string): void;
    writeFile(path: string, bytes: Uint8Array): void;
    unlink(path: string): void;
  };
}

export default function createModule(): Promise<Module>;
