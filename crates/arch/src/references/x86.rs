//! x86-64 and i386: branches, addresses relative to the instruction or the GOT, and thread-local offsets.

use super::{
    Kind, Program,
    state::{State, Value},
    walk::{Flow, Machine, Walk},
};
use elf::EM_X86_64;
use iced_x86::{
    Code, Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, InstructionInfoOptions,
    Mnemonic, OpAccess, OpKind, Register,
};

const ACCUMULATOR: u32 = 0;
const STACK_POINTER: u32 = 4;
const FRAME_POINTER: u32 = 5;
const FIRST_ARGUMENT: u32 = 7;
/// From here on, a displacement is more often from the GOT than from the start of a structure.
const LARGE_OFFSET: i64 = 0x800;

pub struct X86<'a> {
    decoder: Decoder<'a>,
    address: u64,
    instruction: Instruction,
    uses: InstructionInfoFactory,
    is_64: bool,
}

fn number(register: Register) -> Option<u32> {
    register.is_gpr().then(|| register.full_register().number() as u32)
}

impl<'a> X86<'a> {
    pub fn new(program: &Program<'_>, address: u64, bytes: &'a [u8]) -> Self {
        let is_64 = program.machine == EM_X86_64;
        let decoder = Decoder::new(if is_64 { 64 } else { 32 }, bytes, DecoderOptions::NONE);
        Self {
            decoder,
            address,
            instruction: Instruction::default(),
            uses: InstructionInfoFactory::new(),
            is_64,
        }
    }

    fn register(&self, operand: u32) -> Option<u32> {
        (self.instruction.op_kind(operand) == OpKind::Register)
            .then(|| number(self.instruction.op_register(operand)))?
    }

    fn is_thread_segment(&self) -> bool {
        self.instruction.segment_prefix() == if self.is_64 { Register::FS } else { Register::GS }
    }

    /// Whether memory is read or written where the displacement leads, with no index added.
    fn is_plain_access(&self, program: &Program<'_>, state: &State) -> bool {
        let base = number(self.instruction.memory_base());
        let is_fixed = base.is_none_or(|base| match state.get(base) {
            Some(Value::Address(address)) => Some(address) == program.base,
            value => value == Some(Value::ThreadBlock),
        });
        let is_hint = matches!(
            self.instruction.mnemonic(),
            Mnemonic::Lea
                | Mnemonic::Prefetcht0
                | Mnemonic::Prefetcht1
                | Mnemonic::Prefetcht2
                | Mnemonic::Prefetchnta
                | Mnemonic::Prefetchw
        );
        is_fixed && !is_hint && self.instruction.memory_index() == Register::None
    }

    /// The stack slot that the memory operand is.
    fn slot(&self, state: &State) -> Option<(u32, i64)> {
        let offset = i64::from(self.instruction.memory_displacement32() as i32);
        match number(self.instruction.memory_base())
            .filter(|_| self.instruction.memory_index() == Register::None)?
        {
            STACK_POINTER => Some((STACK_POINTER, offset + state.stack_shift)),
            FRAME_POINTER if state.get(FRAME_POINTER).is_none() => Some((FRAME_POINTER, offset)),
            _ => None,
        }
    }

    fn in_program_from_got(&self, program: &Program<'_>, offset: u64) -> Option<u64> {
        let target = program.base?.wrapping_add(offset) & 0xffff_ffff;
        (!self.is_64 && program.addresses.contains(&target)).then_some(target)
    }

    /// Notes what a 32-bit displacement at `at` refers to, and returns the address if it is one.
    fn displacement(&self, walk: &mut Walk<'_>, at: u64, state: &State) -> Option<u64> {
        let (instruction, program) = (&self.instruction, walk.program);
        if instruction.is_ip_rel_memory_operand() {
            walk.refer_relative(at, 4, Kind::Address, 0, instruction.ip_rel_memory_address());
            return Some(instruction.ip_rel_memory_address());
        }
        let offset = i64::from(instruction.memory_displacement32() as i32) as u64;
        let index = Some(instruction.memory_index()).filter(|_| instruction.memory_index_scale() == 1);
        let values = [Some(instruction.memory_base()), index].map(|register| state.get(number(register?)?));
        let has = |wanted: fn(&Value) -> bool| values.iter().flatten().any(wanted);
        let base = values
            .iter()
            .flatten()
            .find_map(|value| if let Value::Address(base) = value { Some(*base) } else { None });
        // GCC may load an offset from the GOT on its own, and add it later.
        let is_bare_number = instruction.mnemonic() == Mnemonic::Lea
            && instruction.memory_base() == Register::None
            && instruction.memory_index() == Register::None;
        let is_from_thread =
            self.is_thread_segment() || has(|value| matches!(value, Value::ThreadPointer(_)));

        if is_from_thread && program.thread_offset(offset) < program.thread_block.0 {
            walk.refer(at, 4, Kind::ThreadLocal, 0, program.thread_offset(offset));
        } else if let Some(base) = base.filter(|_| !self.is_64) {
            walk.refer(at, 4, Kind::Address, 0, base.wrapping_add(offset));
            return Some(base.wrapping_add(offset) & 0xffff_ffff);
        } else if has(|value| *value == Value::ThreadBlock) {
            let number = walk.perhaps_refer(at, 4, Kind::ThreadLocal, 0, offset);
            // An assembler spends four bytes on so small a number only if the linker is to fill it in.
            walk.found.references[number as usize].is_certain = offset < 0x80;
        } else if program.fixed_addresses.contains(&(offset & program.encoding.word_mask())) {
            let is_certain =
                instruction.memory_base() == Register::None && instruction.mnemonic() != Mnemonic::Lea;
            _ = if is_certain {
                walk.refer(at, 4, Kind::Address, 0, offset)
            } else {
                walk.perhaps_refer(at, 4, Kind::Address, 0, offset)
            };
        } else if let Some(target) = self.in_program_from_got(program, offset).filter(|_| {
            self.slot(state).is_none()
                && (!(0..LARGE_OFFSET).contains(&(offset as i64))
                    || is_bare_number
                    || has(|value| matches!(value, Value::Reloaded | Value::Indexed)))
        }) {
            walk.perhaps_refer(at, 4, Kind::Address, 0, target);
            return Some(target);
        }
        None
    }

    /// Notes what a 32-bit immediate at `at` refers to, and returns what its register then holds.
    fn immediate(&self, walk: &mut Walk<'_>, at: u64, state: &State) -> Option<Value> {
        let (program, raw) = (walk.program, walk.word_at(at)?);
        let offset = i64::from(raw as i32) as u64;
        let is_sum = self.instruction.mnemonic() == Mnemonic::Add;
        match self.register(0).and_then(|register| state.get(register)).filter(|_| is_sum) {
            _ if walk.is_plt && self.instruction.mnemonic() == Mnemonic::Push => {
                _ = walk.refer(at, 4, Kind::PltIndex, 0, offset / if self.is_64 { 1 } else { 8 })
            }
            Some(Value::Address(base)) if !self.is_64 => {
                walk.refer(at, 4, Kind::Address, 0, base.wrapping_add(offset));
                return Some(Value::Address(base.wrapping_add(offset) & 0xffff_ffff));
            }
            Some(Value::Indexed) if let Some(target) = self.in_program_from_got(program, offset) => {
                _ = walk.perhaps_refer(at, 4, Kind::Address, 0, target)
            }
            Some(Value::ThreadBlock) => _ = walk.perhaps_refer(at, 4, Kind::ThreadLocal, 0, offset),
            _ if program.fixed_addresses.contains(&raw.into()) => {
                _ = walk.perhaps_refer(at, 4, Kind::Address, 0, raw.into())
            }
            Some(Value::ThreadPointer(_)) if program.thread_offset(offset) < program.thread_block.0 => {
                walk.refer(at, 4, Kind::ThreadLocal, 0, program.thread_offset(offset));
            }
            _ if self.instruction.mnemonic() == Mnemonic::Mov
                && program.thread_offset(offset) < program.thread_block.0 =>
            {
                // What the linker makes of a load from the GOT. Its use may lie on a path that is visited first.
                if self.instruction.code() == Code::Mov_rm64_imm32
                    && raw.is_multiple_of(4)
                    && !program.fixed_addresses.is_empty()
                {
                    let number =
                        walk.perhaps_refer(at, 4, Kind::ThreadLocal, 0, program.thread_offset(offset));
                    walk.found.references[number as usize].is_access = true;
                }
                return Some(Value::Literal { at, number: raw });
            }
            _ => {}
        }
        None
    }

    /// A number turns out to be a thread-local offset when it meets the thread pointer.
    fn use_thread_offsets(&self, walk: &mut Walk<'_>, state: &State) {
        let registers = [
            self.register(0),
            self.register(1),
            number(self.instruction.memory_base()),
            number(self.instruction.memory_index()),
        ];
        let is_sum = self.instruction.mnemonic() == Mnemonic::Add;
        let values = registers[if is_sum { 0 } else { 2 }..]
            .iter()
            .flatten()
            .filter_map(|&register| state.get(register));
        if self.is_thread_segment() || values.clone().any(|value| matches!(value, Value::ThreadPointer(_))) {
            for value in values {
                if let Value::Literal { at, number } = value {
                    walk.refer(
                        at,
                        4,
                        Kind::ThreadLocal,
                        0,
                        walk.program.thread_offset(i64::from(number as i32) as u64),
                    );
                }
            }
        }
    }

    fn call(&self, walk: &Walk<'_>, state: &mut State) -> Flow {
        let (target, next) = (self.instruction.near_branch_target(), self.instruction.next_ip());
        // i386 learns its own address from the return address that a call pushes.
        match walk.word_at(target).filter(|_| !self.is_64).map(u32::to_le_bytes) {
            Some([0x8b, register, 0x24, 0xc3]) if register & 0xc7 == 4 => {
                state.set((register >> 3).into(), Some(Value::Address(next)))
            }
            Some(_) if target == next => {
                state.stack_shift -= 4;
                state.store(STACK_POINTER, state.stack_shift, Some(Value::Address(next)));
            }
            _ => {
                let argument = if self.is_64 { FIRST_ARGUMENT } else { ACCUMULATOR };
                let is_lookup = matches!(state.get(argument), Some(Value::Address(slot)) if walk.program.module_slots.binary_search(&slot).is_ok());
                state.forget(if self.is_64 { FIRST_ARGUMENT } else { 2 });
                state.set(ACCUMULATOR, is_lookup.then_some(Value::ThreadBlock));
                return Flow::Call(target);
            }
        }
        Flow::Next
    }

    /// Follows values through moves and the stack. `made` is what the instruction puts in its first operand.
    fn track(&mut self, made: Option<Value>, got: Option<u64>, state: &mut State) {
        let instruction = self.instruction;
        let (target, source) = (self.register(0), self.register(1));
        let is_word =
            |operand: u32| instruction.op_register(operand).size() == if self.is_64 { 8 } else { 4 };
        let holds_got = |register: Option<u32>| {
            got.is_some_and(|got| {
                register.and_then(|register| state.get(register)) == Some(Value::Address(got))
            })
        };
        let mut made = made;
        match (instruction.mnemonic(), target, source) {
            (Mnemonic::Mov, Some(_), Some(source)) if is_word(0) => made = state.get(source),
            (Mnemonic::Mov | Mnemonic::Add, Some(_), None)
                if self.is_thread_segment()
                    && instruction.memory_displacement64() == 0
                    && instruction.memory_base() == Register::None =>
            {
                made = Some(Value::ThreadPointer(0));
            }
            (Mnemonic::Mov, Some(_), None)
                if is_word(0)
                    && let Some((base, offset)) = self.slot(state) =>
            {
                made = state
                    .load(base, offset)
                    .or((!self.is_64 && state.has_slots()).then_some(Value::Reloaded));
            }
            (Mnemonic::Mov, None, _) if let Some((base, offset)) = self.slot(state) => {
                state.store(
                    base,
                    offset,
                    source.and_then(|source| state.get(source)).filter(|value| *value != Value::Reloaded),
                );
            }
            (Mnemonic::Lea, Some(_), _) if !self.is_64 && instruction.memory_displ_size() < 4 => {
                let terms = [instruction.memory_base(), instruction.memory_index()];
                made = terms.into_iter().any(|term| holds_got(number(term))).then_some(Value::Indexed);
            }
            (Mnemonic::Push, ..) if !self.is_64 => {
                let pushed = target.and_then(|register| state.get(register)).filter(|_| holds_got(target));
                state.store(STACK_POINTER, state.stack_shift - 4, pushed);
            }
            (Mnemonic::Xchg, Some(target), Some(source)) if is_word(0) => {
                let values = [state.get(target), state.get(source)];
                state.set(source, values[0]);
                return state.set(target, values[1]);
            }
            (Mnemonic::Pop, Some(_), _) => {
                made = state.load(STACK_POINTER, state.stack_shift);
                state.store(STACK_POINTER, state.stack_shift, None);
            }
            (Mnemonic::Add, Some(target), Some(source)) => {
                let is_base = |value: &Value| matches!(value, Value::ThreadBlock | Value::ThreadPointer(_));
                let is_indexed = holds_got(Some(target)) || holds_got(Some(source));
                made = state
                    .get(target)
                    .filter(is_base)
                    .or(state.get(source).filter(is_base))
                    .or(is_indexed.then_some(Value::Indexed));
            }
            (sum @ (Mnemonic::Add | Mnemonic::Sub), Some(STACK_POINTER), None)
                if let Ok(amount) = instruction.try_immediate(1) =>
            {
                state.stack_shift += i64::from(amount as i32) * if sum == Mnemonic::Add { 1 } else { -1 };
            }
            _ => {}
        }
        state.stack_shift += i64::from(instruction.stack_pointer_increment());
        if !state.is_empty() {
            let uses = self
                .uses
                .info_options(&instruction, InstructionInfoOptions::NO_MEMORY_USAGE)
                .used_registers();
            let written = uses.iter().filter(|used| {
                !matches!(used.access(), OpAccess::Read | OpAccess::CondRead | OpAccess::None)
            });
            written.filter_map(|used| number(used.register())).for_each(|register| state.forget(register));
        }
        if let Some(target) = target.filter(|_| made.is_some()) {
            state.set(target, made);
        }
    }
}

impl Machine for X86<'_> {
    const ALIGNMENT: u64 = 1;

    fn final_call(&self, walk: &Walk<'_>, end: u64) -> Option<u64> {
        let [0xe8, a, b, c, d, ..] = *walk.bytes_at(end.wrapping_sub(5)) else { return None };
        Some(end.wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into())).filter(|&callee| callee != end)
    }

    fn step(&mut self, walk: &mut Walk<'_>, at: u64, state: &mut State) -> Option<(u64, Flow)> {
        self.decoder.set_position((at - self.address) as usize).ok()?;
        self.decoder.set_ip(at);
        self.decoder.decode_out(&mut self.instruction);
        if self.instruction.code() == Code::INVALID {
            return None;
        }
        if let Some(base) = walk.program.base.filter(|_| walk.is_plt && !self.is_64) {
            state.set(3, Some(Value::Address(base)));
        }
        let (fields, target) =
            (self.decoder.get_constant_offsets(&self.instruction), self.instruction.near_branch_target());
        let is_direct = matches!(self.instruction.op0_kind(), OpKind::NearBranch32 | OpKind::NearBranch64);
        let mut made = None;
        // A call of the `pop` that follows it only reads its own address.
        let reads_own_address = !self.is_64
            && self.instruction.mnemonic() == Mnemonic::Call
            && target == self.instruction.next_ip()
            && matches!(walk.bytes_at(target), [0x58..=0x5f, ..]);
        if is_direct && !reads_own_address {
            walk.refer_relative(
                at + fields.immediate_offset() as u64,
                fields.immediate_size(),
                Kind::Branch,
                0,
                target,
            );
        } else if !is_direct && !walk.program.is_relocatable {
            if fields.displacement_size() == 4 {
                let field = at + fields.displacement_offset() as u64;
                let address = self.displacement(walk, field, state);
                if self.is_plain_access(walk.program, state) {
                    walk.note_access(field);
                }
                let is_module_slot = |address: &u64| {
                    self.instruction.mnemonic() == Mnemonic::Lea
                        && walk.program.module_slots.binary_search(address).is_ok()
                };
                made = address.filter(is_module_slot).map(Value::Address);
            }
            if fields.immediate_size() == 4 {
                made = self.immediate(walk, at + fields.immediate_offset() as u64, state);
            }
            if !state.is_empty() && walk.program.thread_block.0 > 0 {
                self.use_thread_offsets(walk, state);
            }
        }
        let flow = match self.instruction.flow_control() {
            FlowControl::UnconditionalBranch if is_direct => Flow::Jump(target),
            FlowControl::ConditionalBranch | FlowControl::XbeginXabortXend if is_direct => {
                Flow::Branch(target)
            }
            FlowControl::Call | FlowControl::IndirectCall => self.call(walk, state),
            FlowControl::IndirectBranch => Flow::Indirect,
            FlowControl::Return | FlowControl::Exception | FlowControl::UnconditionalBranch => Flow::Stop,
            _ => {
                if !self.is_64 || walk.program.thread_block.0 > 0 {
                    self.track(made, walk.program.base.filter(|_| !self.is_64), state);
                }
                Flow::Next
            }
        };
        Some((self.instruction.len() as u64, flow))
    }
}
