//! C's types.

use std::rc::Rc;

use super::{Expr, Name, Qualifiers, RecordId};

#[derive(Clone)]
pub struct Type {
    pub kind: Rc<TypeKind>,
    /// An array has none: its elements do.
    pub qualifiers: Qualifiers,
    pub alias: Option<Rc<Alias>>,
}

/// The file-scope typedef, or `enum tag`, by which the user named a type.
pub struct Alias {
    pub name: Name,
    pub declared_at: usize,
    /// Those that the name already includes.
    pub qualifiers: Qualifiers,
    pub alignment: Option<u64>,
}

pub enum TypeKind {
    Void,
    /// An enum is its underlying integer.
    Integer(Integer),
    Float(Float),
    Complex(Float),
    Pointer(Type),
    Array(Type, Length),
    Function(Signature),
    Record(RecordId),
    /// One that only the host compiler understands, such as a vector, by its spelling.
    Opaque(Name),
    /// The type of an operation on opaque values: that of the expression, if one is given.
    Unknown(Option<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bool,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub rank: Rank,
    pub is_signed: bool,
    pub bytes: u8,
    /// `char` is a third type beside `signed char` and `unsigned char`.
    pub is_plain_char: bool,
}

impl Integer {
    /// Capped at what `i128` holds.
    pub fn max(self) -> i128 {
        match (self.rank, u32::from(self.bytes) * 8 - u32::from(self.is_signed)) {
            (Rank::Bool, _) => 1,
            (_, 127..) => i128::MAX,
            (_, bits) => (1 << bits) - 1,
        }
    }

    /// The value after conversion to this type.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - u32::from(self.bytes) * 8;
        match self.rank {
            Rank::Bool => i128::from(value != 0),
            _ if self.is_signed => (value << unused) >> unused,
            _ => ((value << unused) as u128 >> unused) as i128,
        }
    }

    pub fn spelling(self) -> &'static str {
        let (signed, unsigned) = match self.rank {
            Rank::Bool => return "_Bool",
            Rank::Char if self.is_plain_char => return "char",
            Rank::Char => ("signed char", "unsigned char"),
            Rank::Short => ("short", "unsigned short"),
            Rank::Int => ("int", "unsigned"),
            Rank::Long => ("long", "unsigned long"),
            Rank::LongLong => ("long long", "unsigned long long"),
            Rank::Int128 => ("__int128", "unsigned __int128"),
        };
        if self.is_signed { signed } else { unsigned }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Float {
    Single,
    Double,
    Long,
}

impl Float {
    pub fn spelling(self) -> &'static str {
        match self {
            Float::Single => "float",
            Float::Double => "double",
            Float::Long => "long double",
        }
    }
}

#[derive(Clone)]
pub enum Length {
    Missing,
    /// The count is unknown if it depends on the size of an opaque type. C gets the expression,
    /// so that the host compiler has the last word.
    Constant(Option<u64>, Rc<Expr>),
    Variable(Rc<Expr>),
}

impl Length {
    pub fn count(&self) -> Option<u64> {
        match self {
            Length::Constant(count, _) => *count,
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Signature {
    pub result: Type,
    /// Arrays and functions have become pointers.
    pub parameters: Vec<Type>,
    pub is_variadic: bool,
    pub is_prototype: bool,
}

impl Type {
    pub fn new(kind: TypeKind) -> Self {
        Self { kind: Rc::new(kind), qualifiers: Qualifiers::default(), alias: None }
    }

    pub fn void() -> Self {
        Self::new(TypeKind::Void)
    }

    pub fn unknown() -> Self {
        Self::new(TypeKind::Unknown(None))
    }

    pub fn float(float: Float) -> Self {
        Self::new(TypeKind::Float(float))
    }

    pub fn pointer_to(&self) -> Self {
        Self::new(TypeKind::Pointer(self.clone()))
    }

    pub fn qualified(&self, qualifiers: Qualifiers) -> Self {
        match &*self.kind {
            _ if qualifiers == Qualifiers::default() => self.clone(),
            TypeKind::Array(element, length) => {
                Self::new(TypeKind::Array(element.qualified(qualifiers), length.clone()))
            }
            _ => Self { qualifiers: self.qualifiers | qualifiers, ..self.clone() },
        }
    }

    pub fn constant(&self) -> Self {
        self.qualified(Qualifiers { constant: true, ..Qualifiers::default() })
    }

    pub fn unqualified(&self) -> Self {
        let none = Qualifiers::default();
        match &*self.kind {
            TypeKind::Array(element, length) if self.innermost().qualifiers != none => {
                Self::new(TypeKind::Array(element.unqualified(), length.clone()))
            }
            _ => Self {
                kind: Rc::clone(&self.kind),
                qualifiers: none,
                alias: self.alias.clone().filter(|alias| alias.qualifiers == none),
            },
        }
    }

    /// The type of the value that an expression of this type gives.
    pub fn decayed(&self) -> Self {
        match &*self.kind {
            TypeKind::Array(element, _) => element.pointer_to(),
            TypeKind::Function(_) => self.pointer_to(),
            _ => self.unqualified(),
        }
    }

    /// Below all array dimensions.
    pub fn innermost(&self) -> &Type {
        self.element().map_or(self, Type::innermost)
    }

    pub fn integer(&self) -> Option<Integer> {
        if let TypeKind::Integer(integer) = *self.kind { Some(integer) } else { None }
    }

    pub fn pointee(&self) -> Option<&Type> {
        if let TypeKind::Pointer(pointee) = &*self.kind { Some(pointee) } else { None }
    }

    pub fn element(&self) -> Option<&Type> {
        if let TypeKind::Array(element, _) = &*self.kind { Some(element) } else { None }
    }

    pub fn length(&self) -> Option<&Length> {
        if let TypeKind::Array(_, length) = &*self.kind { Some(length) } else { None }
    }

    pub fn signature(&self) -> Option<&Signature> {
        if let TypeKind::Function(signature) = &*self.kind { Some(signature) } else { None }
    }

    pub fn record(&self) -> Option<RecordId> {
        if let TypeKind::Record(record) = *self.kind { Some(record) } else { None }
    }

    pub fn is_void(&self) -> bool {
        matches!(*self.kind, TypeKind::Void)
    }

    pub fn is_integer(&self) -> bool {
        self.integer().is_some()
    }

    pub fn is_pointer(&self) -> bool {
        self.pointee().is_some()
    }

    pub fn is_array(&self) -> bool {
        self.element().is_some()
    }

    pub fn is_arithmetic(&self) -> bool {
        matches!(*self.kind, TypeKind::Integer(_) | TypeKind::Float(_) | TypeKind::Complex(_))
    }

    pub fn is_scalar(&self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(*self.kind, TypeKind::Array(..) | TypeKind::Record(_))
    }

    /// Opaque or unknown.
    pub fn is_foreign(&self) -> bool {
        matches!(*self.kind, TypeKind::Opaque(_) | TypeKind::Unknown(_))
    }

    /// An array whose size is known only at run time.
    pub fn is_variable_length(&self) -> bool {
        matches!(&*self.kind, TypeKind::Array(element, length)
            if matches!(length, Length::Variable(_)) || element.is_variable_length())
    }

    /// Calls `action` for this type and each that it is derived from. It does not enter records.
    pub fn for_each_part<'a>(&'a self, action: &mut impl FnMut(&'a Type)) {
        action(self);
        match &*self.kind {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => inner.for_each_part(action),
            TypeKind::Function(signature) => {
                signature.result.for_each_part(action);
                signature.parameters.iter().for_each(|parameter| parameter.for_each_part(action));
            }
            _ => {}
        }
    }

    /// Whether it is compatible with types that are spelled otherwise, between which C++ needs a cast.
    pub fn is_loose(&self) -> bool {
        let mut is_loose = false;
        self.for_each_part(&mut |part| {
            is_loose |= matches!(part.length(), Some(Length::Missing | Length::Variable(_)))
                || part.signature().is_some_and(|signature| !signature.is_prototype);
        });
        is_loose
    }

    /// C's compatibility, but for the outermost qualifiers.
    pub fn matches(&self, other: &Type) -> bool {
        let exactly = |a: &Type, b: &Type| a.qualifiers == b.qualifiers && a.matches(b);
        match (&*self.kind, &*other.kind) {
            (TypeKind::Void, TypeKind::Void) => true,
            (TypeKind::Integer(a), TypeKind::Integer(b)) => a == b,
            (TypeKind::Float(a), TypeKind::Float(b)) | (TypeKind::Complex(a), TypeKind::Complex(b)) => a == b,
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => exactly(a, b),
            (TypeKind::Array(a, m), TypeKind::Array(b, n)) => {
                exactly(a, b) && m.count().zip(n.count()).is_none_or(|(m, n)| m == n)
            }
            (TypeKind::Function(a), TypeKind::Function(b)) => {
                let same_parameters = a.is_variadic == b.is_variadic
                    && a.parameters.len() == b.parameters.len()
                    && a.parameters.iter().zip(&b.parameters).all(|(a, b)| a.matches(b));
                a.result.matches(&b.result) && (!a.is_prototype || !b.is_prototype || same_parameters)
            }
            (TypeKind::Record(a), TypeKind::Record(b)) => a == b,
            (TypeKind::Opaque(a), TypeKind::Opaque(b)) => a == b,
            _ => false,
        }
    }
}
