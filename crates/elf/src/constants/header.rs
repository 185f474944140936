//! The constants of the ELF header, other than machines and their flags.

use super::machines::*;

pub const EV_CURRENT: u8 = 1;
/// In `e_phnum`: the number is in section 0.
pub const PN_XNUM: u16 = 0xffff;

crate::constants! {
    CLASSES: u8, "ELFCLASS";
    ELFCLASSNONE = 0 gnu "none" llvm "None";
    ELFCLASS32 = 1 gnu "ELF32" llvm "32-bit";
    ELFCLASS64 = 2 gnu "ELF64" llvm "64-bit";
}

crate::constants! {
    BYTE_ORDERS: u8, "ELFDATA";
    ELFDATANONE = 0 gnu "none" llvm "None";
    ELFDATA2LSB = 1 gnu "2's complement, little endian" llvm "LittleEndian";
    ELFDATA2MSB = 2 gnu "2's complement, big endian" llvm "BigEndian";
}

crate::constants! {
    FILE_TYPES: u16, "ET_";
    ET_NONE = 0 gnu "NONE (None)" llvm "None";
    ET_REL = 1 gnu "REL (Relocatable file)" llvm "Relocatable";
    ET_EXEC = 2 gnu "EXEC (Executable file)" llvm "Executable";
    ET_DYN = 3 gnu "DYN (Shared object file)" llvm "SharedObject";
    ET_CORE = 4 gnu "CORE (Core file)" llvm "Core";
}

crate::constants! {
    OS_ABIS: u8, "ELFOSABI_";
    ELFOSABI_NONE = 0 gnu "UNIX - System V" llvm "SystemV";
    ELFOSABI_HPUX = 1 gnu "UNIX - HP-UX" llvm "HPUX";
    ELFOSABI_NETBSD = 2 gnu "UNIX - NetBSD" llvm "NetBSD";
    ELFOSABI_GNU = 3 gnu "UNIX - GNU" llvm "GNU/Linux";
    ELFOSABI_LINUX = 3 gnu "" llvm "";
    ELFOSABI_HURD = 4 gnu "" llvm "GNU/Hurd";
    ELFOSABI_SOLARIS = 6 gnu "UNIX - Solaris" llvm "Solaris";
    ELFOSABI_AIX = 7 gnu "UNIX - AIX" llvm "AIX";
    ELFOSABI_IRIX = 8 gnu "UNIX - IRIX" llvm "IRIX";
    ELFOSABI_FREEBSD = 9 gnu "UNIX - FreeBSD" llvm "FreeBSD";
    ELFOSABI_TRU64 = 10 gnu "UNIX - TRU64" llvm "TRU64";
    ELFOSABI_MODESTO = 11 gnu "Novell - Modesto" llvm "Modesto";
    ELFOSABI_OPENBSD = 12 gnu "UNIX - OpenBSD" llvm "OpenBSD";
    ELFOSABI_OPENVMS = 13 gnu "VMS - OpenVMS" llvm "OpenVMS";
    ELFOSABI_NSK = 14 gnu "HP - Non-Stop Kernel" llvm "NSK";
    ELFOSABI_AROS = 15 gnu "AROS" llvm "AROS";
    ELFOSABI_FENIXOS = 16 gnu "FenixOS" llvm "FenixOS";
    ELFOSABI_CLOUDABI = 17 gnu "Nuxi CloudABI" llvm "CloudABI";
    ELFOSABI_OPENVOS = 18 gnu "Stratus Technologies OpenVOS" llvm "";
    ELFOSABI_CUDA = 51 gnu "NVIDIA CUDA" llvm "CUDA";
    ELFOSABI_CUDA_V2 = 41 gnu "" llvm "CUDA";
    ELFOSABI_STANDALONE = 255 gnu "" llvm "Standalone";
    ELFOSABI_AMDGPU_HSA = 64 on EM_AMDGPU gnu "AMD HSA" llvm "AMDGPU_HSA";
    ELFOSABI_AMDGPU_PAL = 65 on EM_AMDGPU gnu "AMD PAL" llvm "AMDGPU_PAL";
    ELFOSABI_AMDGPU_MESA3D = 66 on EM_AMDGPU gnu "AMD Mesa3D" llvm "AMDGPU_MESA3D";
    ELFOSABI_ARM_FDPIC = 65 on EM_ARM gnu "ARM FDPIC" llvm "ARM FDPIC";
    ELFOSABI_ARM = 97 on EM_ARM gnu "ARM" llvm "ARM";
    ELFOSABI_C6000_ELFABI = 64 on EM_TI_C6000 gnu "Bare-metal C6000" llvm "C6000_ELFABI";
    ELFOSABI_C6000_LINUX = 65 on EM_TI_C6000 gnu "Linux C6000" llvm "C6000_LINUX";
    ELFOSABI_MSP430_STANDALONE = 255 on EM_MSP430 gnu "Standalone App" llvm "";
}
