/** This machine, named as the platforms of executables are. It may be none of them. */
export const HOST_PLATFORM = `${process.platform === 'darwin' ? 'macos' : process.platform}-${process.arch}`;
