//! Postgres values as the cells that the rules work on.

use std::cell::{OnceCell, RefCell};
use std::cmp::Ordering;

use bumpalo::Bump;
use scd2_core::binding::Binding;
use scd2_core::canonical::{self, Tag};
use scd2_core::context::Context;
use scd2_core::host::{self, Host, Scalar};
use scd2_core::{Code, Error, Result, SqlType};

use crate::pg::{self, Cast, Datum, Order, Relation, Spi, Type, Zone};
use crate::sequence::Sequence;

/// A datum and its canonical bytes, both in a batch's arena.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    datum: usize,
    canonical: &'a [u8],
}

pub type Row<'a> = host::Row<Cell<'a>>;
pub type Cx<'a> = Context<'a, Cells<'a>>;

impl host::Cell for Cell<'_> {
    const NULL: Self = Self {
        datum: 0,
        canonical: canonical::NULL,
    };

    #[inline]
    fn canonical(&self) -> &[u8] {
        self.canonical
    }
}

impl Cell<'_> {
    #[inline]
    pub fn datum(&self) -> Option<Datum> {
        (!canonical::is_null(self.canonical)).then(|| self.datum.into())
    }
}

/// The Postgres side of a binding's columns.
pub struct Columns<'a> {
    pub spi: Spi,
    pub binding: &'a Binding,
    pub types: Vec<Type>,
    pub zone: Zone,
    orders: Vec<OnceCell<Option<Order>>>,
    /// For surrogate keys that are made from text: key columns of types that core does not know, with their casts.
    text_casts: Vec<(usize, Cast)>,
    varchar: Type,
}

impl<'a> Columns<'a> {
    /// A column has the type that the target stores, else the one that the source brings, else the binding's.
    pub fn new(
        spi: Spi,
        binding: &'a Binding,
        target: Option<&Relation>,
        source: Option<&Relation>,
    ) -> Result<Self> {
        let attribute = |(position, column): (usize, &scd2_core::binding::Column)| {
            let replaced = target
                .filter(|_| position < binding.width)
                .and_then(|it| it.attribute(binding.stored_name(position)?));
            let stored = replaced.filter(|_| column.change.is_none());
            let followed = binding
                .previous
                .iter()
                .chain(&binding.latest)
                .find(|it| it.column == position)
                .map_or(position, |it| it.of);
            let brought = || {
                source?
                    .attribute(binding.source_name(0, followed)?)
                    .filter(|it| it.field.ty == column.ty)
            };
            stored
                .or_else(brought)
                .map(|it| replaced.map_or_else(|| it.ty(), |old| it.ty_replacing(old)))
        };
        let known: Vec<Option<Type>> = binding.columns.iter().enumerate().map(attribute).collect();
        let names: Vec<_> = binding
            .columns
            .iter()
            .zip(&known)
            .filter(|(_, ty)| ty.is_none())
            .map(|(column, _)| column.ty.to_string())
            .collect();
        let mut named = if names.is_empty() {
            Vec::new()
        } else {
            spi.types(&names)?
        }
        .into_iter();
        let types: Vec<Type> = known
            .into_iter()
            .filter_map(|ty| ty.or_else(|| named.next()))
            .collect();
        let (zone, varchar) = (Zone::named(binding.spec.zone_name())?, Type::varchar());
        let spells_key = binding.marks.version_id.is_some() && binding.primary_key().is_none();
        let text_casts = binding
            .key
            .iter()
            .filter(|&&it| {
                spells_key
                    && matches!(
                        binding.columns[it].ty,
                        SqlType::Other(_) | SqlType::Array(_)
                    )
            })
            .filter_map(|&it| Some((it, Cast::explicit(&types[it], &varchar, zone)?)))
            .collect();
        let columns = Self {
            spi,
            binding,
            orders: types.iter().map(|_| OnceCell::new()).collect(),
            types,
            zone,
            text_casts,
            varchar,
        };
        // Refused now, since comparing cannot fail.
        for &column in binding
            .key
            .iter()
            .chain(&binding.order)
            .chain(&binding.watermark)
        {
            columns.order(column)?;
        }
        Ok(columns)
    }

    /// Text is ordered bytewise, but for a watermark, whose condition an index must be able to serve.
    pub fn order(&self, column: usize) -> Result<&Order> {
        let order = self.orders[column]
            .get_or_init(|| self.types[column].order(Some(column) != self.binding.watermark));
        order.as_ref().ok_or_else(|| {
            let column = &self.binding.columns[column];
            Error::new(
                Code::TypeMismatch,
                format!(
                    "column \"{}\" must be sortable, which {} is not",
                    column.name, column.ty
                ),
            )
            .hint("Cast it in a view.")
        })
    }

    /// For [`pg::expecting`]: a select list has these columns, from this place on.
    pub fn placed(&self, columns: &[usize], first: usize) -> Vec<(usize, pg::Oid)> {
        (first..)
            .zip(columns.iter().map(|&column| self.types[column].oid))
            .collect()
    }

    /// Appends the canonical bytes of a column's value.
    #[inline(always)]
    pub fn encode(&self, column: usize, datum: Option<Datum>, out: &mut Vec<u8>) -> Result<()> {
        let about = |error: Error| {
            error.about(format_args!(
                "column \"{}\"",
                self.binding.columns[column].name
            ))
        };
        self.types[column].encode(datum, out).map_err(about)
    }

    /// Whether keys are equal exactly when their canonical bytes are.
    pub fn keys_equal_by_bytes(&self) -> bool {
        self.binding
            .key
            .iter()
            .all(|&column| self.types[column].equals_by_bytes())
    }

    /// Runs one batch of work, then frees its cells and whatever Postgres allocated for it.
    pub fn batch<T>(
        &self,
        sequence: Option<&Sequence>,
        work: impl for<'b> FnOnce(&'b Cx<'b>) -> Result<T>,
    ) -> Result<T> {
        pg::check_for_interrupts();
        let arena = Bump::with_capacity(64 << 10);
        let cells = Cells {
            columns: self,
            arena: &arena,
            sequence,
            buffer: RefCell::default(),
            ends: RefCell::default(),
            spelling: Spelling::Session.into(),
        };
        pg::with_scratch(|| work(&Context::new(self.binding, &cells)?))
    }
}

/// How values are printed and parsed, where that depends on `lc_monetary` or `search_path`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// As the caller would.
    Session,
    /// The same in every session.
    Portable,
    /// As some earlier session did, in a journal of release 0.1.0.
    Unrecorded,
}

pub struct Cells<'a> {
    pub columns: &'a Columns<'a>,
    arena: &'a Bump,
    /// Absent in a plan, which takes no values.
    sequence: Option<&'a Sequence>,
    buffer: RefCell<Vec<u8>>,
    /// Where each value in the buffer ends.
    ends: RefCell<Vec<usize>>,
    spelling: std::cell::Cell<Spelling>,
}

impl<'a> Cells<'a> {
    /// Copies a value of a column into the batch.
    #[inline]
    pub fn cell(&self, column: usize, datum: Option<Datum>) -> Result<Cell<'a>> {
        let Some(datum) = datum else {
            return Ok(host::Cell::NULL);
        };
        let datum = self.columns.types[column].copy(datum, self.arena);
        let mut buffer = self.buffer.borrow_mut();
        buffer.clear();
        self.columns.encode(column, Some(datum), &mut buffer)?;
        Ok(Cell {
            datum: datum.value(),
            canonical: self.arena.alloc_slice_copy(&buffer),
        })
    }

    /// Copies the packed values of these columns into the batch, and into a row.
    #[inline]
    pub fn unpack(&self, columns: &[usize], packed: Datum, row: &mut Row<'a>) -> Result<()> {
        let (mut buffer, mut ends) = (self.buffer.borrow_mut(), self.ends.borrow_mut());
        buffer.clear();
        ends.clear();
        let types = columns.iter().map(|&column| &self.columns.types[column]);
        for (&column, datum) in columns.iter().zip(pg::unpack(packed, types, self.arena)) {
            self.columns.encode(column, datum, &mut buffer)?;
            row[column].datum = datum.map_or(0, Datum::value);
            ends.push(buffer.len());
        }
        let (bytes, mut start): (&'a [u8], _) = (self.arena.alloc_slice_copy(&buffer), 0);
        for (&column, &end) in columns.iter().zip(ends.iter()) {
            row[column].canonical = &bytes[std::mem::replace(&mut start, end)..end];
        }
        Ok(())
    }

    /// Copies a value that the rules never look at, such as a row's address.
    pub fn opaque(&self, ty: &Type, datum: Option<Datum>) -> Cell<'a> {
        datum.map_or(host::Cell::NULL, |datum| Cell {
            datum: ty.copy(datum, self.arena).value(),
            canonical: &[Tag::Bytes as u8],
        })
    }

    /// Runs `work` with [`Host::text`] and [`Host::parse`] in this spelling.
    pub fn spelling<T>(&self, spelling: Spelling, work: impl FnOnce() -> T) -> T {
        let outer = self.spelling.replace(spelling);
        let result = work();
        self.spelling.set(outer);
        result
    }

    fn spelled<T>(&self, ty: &Type, convert: impl FnOnce() -> T) -> T {
        match self.spelling.get() {
            Spelling::Portable => ty.portably(convert),
            Spelling::Session | Spelling::Unrecorded => convert(),
        }
    }

    /// The rules make no check of their own while they copy a key's rows and describe them.
    pub fn require_room_to_decide(&self, rows: usize) {
        let row = self.columns.types.len() * size_of::<Cell<'_>>();
        pg::require_room(rows.saturating_mul(4 * row + 512));
    }

    /// The memory that the batch's values take.
    pub fn bytes(&self) -> usize {
        self.arena.allocated_bytes()
    }
}

impl<'a> Host for Cells<'a> {
    type Cell = Cell<'a>;

    #[inline]
    fn make(&self, column: usize, scalar: Scalar) -> Result<Cell<'a>> {
        let narrow = |ticks: i64| match self.columns.binding.columns[column].ty {
            SqlType::SmallInt => i16::try_from(ticks).ok().map(Datum::from),
            SqlType::Integer => i32::try_from(ticks).ok().map(Datum::from),
            SqlType::Date => Some((ticks.clamp(i32::MIN.into(), i32::MAX.into()) as i32).into()),
            _ => Some(ticks.into()),
        };
        match scalar {
            Scalar::Uuid(bytes) => self.cell(column, Some(bytes.as_ptr().into())),
            Scalar::Ticks(ticks) => match narrow(ticks) {
                Some(datum) => self.cell(column, Some(datum)),
                // Postgres words the overflow.
                None => self.parse(column, &ticks.to_string()),
            },
        }
    }

    fn parse(&self, column: usize, text: &str) -> Result<Cell<'a>> {
        let name = &self.columns.binding.columns[column].name;
        let ty = &self.columns.types[column];
        let datum = self.spelled(ty, || ty.parse(text, self.columns.zone, name));
        // Another locale's amount may be read without complaint, as a hundred times as much.
        if self.spelling.get() == Spelling::Unrecorded
            && ty.holds_money()
            && ty.print(datum) != text
        {
            let message = format!("column \"{name}\" was journalled under another lc_monetary");
            return Err(Error::new(Code::CannotUndo, message)
                .hint("Set lc_monetary as it was for the load."));
        }
        self.cell(column, Some(datum))
    }

    fn cast_text(&self, column: usize, cell: &Cell<'a>) -> Option<String> {
        let columns = self.columns;
        let (_, cast) = columns.text_casts.iter().find(|(it, _)| *it == column)?;
        let text = cast.apply(cell.datum()?, &columns.binding.columns[column].name);
        Some(text.map_or_else(String::new, |text| columns.varchar.print(text)))
    }

    fn text(&self, column: usize, cell: &Cell<'a>) -> Result<String> {
        Ok(
            match (
                &self.columns.binding.columns[column].ty,
                canonical::as_i64(cell.canonical, Tag::Integer),
            ) {
                (ty, Some(integer)) if ty.is_integer() => integer.to_string(),
                _ => {
                    let ty = &self.columns.types[column];
                    self.spelled(ty, || ty.print(cell.datum.into()))
                }
            },
        )
    }

    fn compare(&self, column: usize, a: &Cell<'a>, b: &Cell<'a>) -> Ordering {
        let order = self.columns.order(column);
        order.map_or_else(
            |_| a.canonical.cmp(b.canonical),
            |order| order.compare(a.datum.into(), b.datum.into()),
        )
    }

    #[inline]
    fn next_id(&self) -> Result<i64> {
        self.sequence.map_or(Ok(1), Sequence::next)
    }
}
