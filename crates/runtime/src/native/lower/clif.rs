//! A thin layer over Cranelift's builder, in which nearly everything is a 64-bit word.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self, AbiParam, Block, BlockArg, Function, InsertBuilder, InstBuilder, MemFlagsData, SigRef,
    Signature, Type,
};
use cranelift_codegen::isa::CallConv;
use foldhash::HashMap;
use smallvec::SmallVec;

use crate::native::helpers::Helper;
use crate::value::Value;

/// A value of the machine code, as opposed to a Lisp value.
pub(crate) type Word = ir::Value;

pub(crate) const MEMORY: MemFlagsData = MemFlagsData::trusted();

pub(crate) fn signature(convention: CallConv, parameters: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(parameters), returns: words(results), call_conv: convention }
}

pub(crate) struct Clif<'f> {
    pub cursor: FuncCursor<'f>,
    c_convention: CallConv,
    signatures: HashMap<(CallConv, usize, usize), SigRef>,
}

impl<'f> Clif<'f> {
    /// A builder that is in the function's first block, and the function's arguments.
    pub fn new(function: &'f mut Function, c_convention: CallConv) -> (Clif<'f>, Vec<Word>) {
        let count = function.signature.params.len();
        let mut clif = Clif {
            cursor: FuncCursor::new(function),
            c_convention,
            signatures: HashMap::default(),
        };
        let first = clif.block(false);
        clif.enter(first);
        let given = (0..count).map(|_| clif.parameter(first, I64)).collect();
        (clif, given)
    }

    pub fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'f>> {
        self.cursor.ins()
    }

    pub fn block(&mut self, is_cold: bool) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    pub fn parameter(&mut self, block: Block, of: Type) -> Word {
        self.cursor.func.dfg.append_block_param(block, of)
    }

    /// Goes on at the end of `block`.
    pub fn enter(&mut self, block: Block) {
        self.cursor.goto_bottom(block);
    }

    pub fn here(&self) -> Block {
        self.cursor.current_block().expect("the builder is always in a block")
    }

    pub fn jump(&mut self, block: Block, arguments: &[Word]) {
        let arguments: SmallVec<[_; 8]> = arguments.iter().map(|&it| BlockArg::Value(it)).collect();
        self.ins().jump(block, &arguments);
    }

    pub fn branch(&mut self, condition: Word, then: Block, otherwise: Block) {
        self.ins().brif(condition, then, &[], otherwise, &[]);
    }

    /// Adds a constant of over 32 bits. Written as a subtraction, that is one instruction, which
    /// takes the constant from memory.
    pub fn add_wide(&mut self, word: Word, constant: i64) -> Word {
        let negated = self.int(constant.wrapping_neg());
        self.ins().isub(word, negated)
    }

    pub fn int(&mut self, n: i64) -> Word {
        self.ins().iconst(I64, n)
    }

    pub fn address<T>(&mut self, pointer: *const T) -> Word {
        self.int(pointer.expose_provenance() as i64)
    }

    pub fn vm(&mut self) -> Word {
        self.ins().get_pinned_reg(I64)
    }

    pub fn load(&mut self, address: Word, offset: usize) -> Word {
        self.ins().load(I64, MEMORY, address, offset as i32)
    }

    pub fn store(&mut self, word: Word, address: Word, offset: usize) {
        self.ins().store(MEMORY, word, address, offset as i32);
    }

    pub fn load_from_vm(&mut self, offset: usize) -> Word {
        let vm = self.vm();
        self.load(vm, offset)
    }

    pub fn store_in_vm(&mut self, word: Word, offset: usize) {
        let vm = self.vm();
        self.store(word, vm, offset);
    }

    pub fn signature(&mut self, convention: CallConv, parameters: usize, results: usize) -> SigRef {
        let import =
            || self.cursor.func.import_signature(signature(convention, parameters, results));
        *self.signatures.entry((convention, parameters, results)).or_insert_with(import)
    }

    pub fn call(
        &mut self,
        convention: CallConv,
        target: Word,
        arguments: &[Word],
        results: usize,
    ) -> Vec<Word> {
        let signature = self.signature(convention, arguments.len(), results);
        let call = self.ins().call_indirect(signature, target, arguments);
        self.cursor.func.dfg.inst_results(call).to_vec()
    }

    /// Calls a C function that takes the VM first, and returns one word.
    pub fn call_c(&mut self, function: usize, arguments: &[Word]) -> Word {
        let (vm, target) = (self.vm(), self.int(function as i64));
        self.call(self.c_convention, target, &[&[vm], arguments].concat(), 1)[0]
    }

    pub(in crate::native) fn call_helper<const N: usize>(
        &mut self,
        helper: Helper<N>,
        arguments: [Word; N],
    ) -> Word {
        self.call_c(helper.0.address.expose_provenance(), &arguments)
    }

    /// Goes on where `condition` is false, and otherwise goes to `other`.
    pub fn unless(&mut self, condition: Word, other: Block) {
        let next = self.block(self.is_cold());
        self.branch(condition, other, next);
        self.enter(next);
    }

    pub fn is_cold(&self) -> bool {
        self.cursor.func.layout.is_cold(self.here())
    }

    pub fn is(&mut self, word: Word, value: Value) -> Word {
        self.ins().icmp_imm_s(IntCC::Equal, word, value.bits())
    }
}
