# Makes the files that the manual's examples name.
cc -g -O1 -fPIC -DSEED=1 -c "$SOURCES"/*.c
cp "$SOURCES"/*.c .
mkdir -p old new tests .local/bin .local/share/bash-completion/completions .config/fish/completions .zfunc
cc -o old/app main.o greet.o checksum.o
cc -o new/app checksum.o greet.o main.o
cc -shared -o libapp.so greet.o checksum.o
ar rc libapp.a greet.o checksum.o
cp old/app app
cp main.o app.o
printf '\160\107\160\107' >firmware.bin

cat >start.yaml <<END
--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64}
Sections:
  - {Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Content: C3}
END
elfwright yaml2obj start.yaml -o start.o
echo '# RUN: true' >tests/first.test
printf '\t.text\nmain:\n\tnop\n' >app.s
printf '#...\n.*<main>:\n#pass\n' >app.d

git init -q .
for side in old new; do
  cp $side/app firmware.elf
  git add firmware.elf
  git -c user.name=example -c user.email=example@example.org commit -qm $side
done
