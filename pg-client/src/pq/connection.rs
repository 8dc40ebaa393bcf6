//! Sending statements and receiving their results, with every wait open to an interrupt.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{NonNull, null};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use pq_sys::{ConnStatusType, ExecStatusType, PGTransactionStatusType, PGconn, PGresult};
use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::Oid;

use super::reply::{Reply, field, from_c, lost};

const ROWS_PER_CHUNK: c_int = 128;
const MICROSECONDS_BETWEEN_CHECKS: i64 = 50_000;
/// A cancel that arrives between two statements is lost.
const BETWEEN_CANCELS: Duration = Duration::from_millis(500);
/// The protocol's limit on a message.
const MAX_STATEMENT_BYTES: usize = (1 << 30) - (1 << 20);

/// Asked now and then during a wait. Once it says yes, the statement is cancelled on the server.
pub type IsInterrupted<'a> = &'a dyn Fn() -> bool;

pub struct Argument {
    pub ty: Oid,
    pub value: Option<Vec<u8>>,
    pub is_binary: bool,
}

pub enum Statement<'a> {
    /// Its rows come as text, all at once.
    Text(&'a str, &'a [Argument]),
    /// Its rows come in binary form, in chunks. Only the last of a round trip can be one.
    Streamed(&'a str, &'a [Argument]),
    /// It is only parsed, which locks its relations and needs no privilege on them.
    Parsed(&'a str),
}

/// With libpq's numbers.
enum RowFormat {
    Text = 0,
    Binary = 1,
}

enum Awaiting {
    Nothing,
    Script,
    /// How many statements have yet to end before the one that is streamed.
    Pipeline(Option<usize>),
}

/// What the server says beside a result.
pub enum Notice {
    Warning(String),
    Info(String),
}

type Notices = Mutex<Vec<Notice>>;

/// What a caller of [`Connection::exchange_bytes`] is waiting for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WaitFor {
    AllSent,
    Input,
}

pub struct Connection {
    pub(super) raw: NonNull<PGconn>,
    awaiting: Awaiting,
    cancelled_at: Option<Instant>,
    is_abandoned: bool,
    /// Says whether to give up waiting for the server.
    pub is_insistent: Box<dyn Fn() -> bool + Send>,
    /// Boxed, since libpq holds its address.
    notices: Box<Notices>,
}

// SAFETY: libpq asks only that one thread use a connection at a time.
unsafe impl Send for Connection {}

unsafe extern "C" fn take_notice(notices: *mut c_void, notice: *const PGresult) {
    // SAFETY: libpq passes a live result, and the pointer that it was given, which outlives the connection.
    let (notices, message, severity) = unsafe {
        (
            &*notices.cast::<Notices>(),
            field(notice, b'M'),
            field(notice, b'V'),
        )
    };
    if let (Ok(mut notices), Some(message)) = (notices.lock(), message) {
        notices.push(match severity.as_deref() {
            Some("WARNING") => Notice::Warning(message),
            _ => Notice::Info(message),
        });
    }
}

pub(super) fn terminated(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| {
        Error::new(
            Code::InvalidValue,
            "Postgres cannot take text that has a NUL character",
        )
    })
}

// SAFETY, for every block: the connection is alive and ours alone, and what a call points to outlives the call.
impl Connection {
    /// # Safety
    /// Nothing else will use or free it.
    pub(super) unsafe fn own(raw: NonNull<PGconn>) -> Self {
        let notices = Box::<Notices>::default();
        unsafe {
            pq_sys::PQsetNoticeReceiver(
                raw.as_ptr(),
                Some(take_notice),
                (&raw const *notices).cast_mut().cast(),
            );
            pq_sys::PQsetnonblocking(raw.as_ptr(), 1);
        }
        Self {
            raw,
            awaiting: Awaiting::Nothing,
            cancelled_at: None,
            is_abandoned: false,
            is_insistent: Box::new(|| false),
            notices,
        }
    }

    pub(super) fn text(
        &self,
        getter: unsafe extern "C" fn(*const PGconn) -> *mut c_char,
    ) -> String {
        unsafe { from_c(getter(self.raw.as_ptr())) }.unwrap_or_default()
    }

    pub fn is_open(&self) -> bool {
        !self.is_abandoned
            && unsafe { pq_sys::PQstatus(self.raw.as_ptr()) == ConnStatusType::CONNECTION_OK }
    }

    pub fn is_in_transaction(&self) -> bool {
        unsafe {
            pq_sys::PQtransactionStatus(self.raw.as_ptr()) != PGTransactionStatusType::PQTRANS_IDLE
        }
    }

    /// Has it count as closed, since its state is not known.
    pub fn abandon(&mut self) {
        self.is_abandoned = true;
    }

    /// The value that a connection parameter came to have, from wherever.
    pub(super) fn parameter(&self, keyword: &CStr) -> Option<String> {
        unsafe {
            let all = NonNull::new(pq_sys::PQconninfo(self.raw.as_ptr()))?.as_ptr();
            let mut listed = (0..)
                .map(|at| &*all.add(at))
                .take_while(|it| !it.keyword.is_null());
            let value = listed
                .find(|it| CStr::from_ptr(it.keyword) == keyword)
                .and_then(|it| from_c(it.val));
            pq_sys::PQconninfoFree(all);
            value
        }
    }

    pub(super) fn needs_password(&self) -> bool {
        unsafe { pq_sys::PQconnectionNeedsPassword(self.raw.as_ptr()) == 1 }
    }

    pub(super) fn require(&self, has_worked: bool) -> Result<()> {
        if has_worked {
            Ok(())
        } else {
            Err(lost(&self.text(pq_sys::PQerrorMessage)))
        }
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.notices
            .lock()
            .map(|mut it| std::mem::take(&mut *it))
            .unwrap_or_default()
    }

    /// Sends any number of statements that have no parameters.
    pub fn send_script(&mut self, sql: &str) -> Result<()> {
        let sql = terminated(sql)?;
        self.require(unsafe { pq_sys::PQsendQuery(self.raw.as_ptr(), sql.as_ptr()) } == 1)?;
        self.awaiting = Awaiting::Script;
        Ok(())
    }

    /// Sends one query, whose rows come as text, in chunks.
    pub fn send_long_query(&mut self, sql: &str) -> Result<()> {
        self.send_script(sql)?;
        unsafe { pq_sys::PQsetChunkedRowsMode(self.raw.as_ptr(), ROWS_PER_CHUNK) };
        Ok(())
    }

    /// Sends statements for one round trip. After one fails, the rest are skipped.
    pub fn send(&mut self, statements: &[Statement<'_>]) -> Result<()> {
        self.queue(statements)?;
        self.require(unsafe { pq_sys::PQsendPipelineSync(self.raw.as_ptr()) } == 1)?;
        self.count_down(
            statements
                .iter()
                .position(|it| matches!(it, Statement::Streamed(..))),
        );
        Ok(())
    }

    /// Has the server start on statements. Their results come after the next [`Connection::send`], which must be empty.
    pub fn post(
        &mut self,
        statements: &[Statement<'_>],
        is_interrupted: IsInterrupted<'_>,
    ) -> Result<()> {
        self.queue(statements)?;
        while self.is_open() && !self.exchange_bytes(is_interrupted, WaitFor::AllSent) {}
        Ok(())
    }

    fn queue(&mut self, statements: &[Statement<'_>]) -> Result<()> {
        // Whatever can be refused is refused before anything is sent.
        let c_statements: Vec<_> = statements
            .iter()
            .map(CStatement::new)
            .collect::<Result<_>>()?;
        let raw = self.raw.as_ptr();
        self.require(unsafe { pq_sys::PQenterPipelineMode(raw) } == 1)?;
        for (statement, c_statement) in statements.iter().zip(&c_statements) {
            match statement {
                Statement::Parsed(_) => self.queue_parse(c_statement),
                Statement::Text(..) => self.queue_query(c_statement, RowFormat::Text),
                Statement::Streamed(..) => self.queue_query(c_statement, RowFormat::Binary),
            }?;
        }
        Ok(())
    }

    fn queue_parse(&mut self, statement: &CStatement<'_>) -> Result<()> {
        let (raw, sql) = (self.raw.as_ptr(), statement.sql.as_ptr());
        self.require(unsafe { pq_sys::PQsendPrepare(raw, c"".as_ptr(), sql, 0, null()) } == 1)
    }

    fn queue_query(&mut self, statement: &CStatement<'_>, rows: RowFormat) -> Result<()> {
        let arguments = statement.arguments;
        let value = |(argument, text): (&Argument, &Option<CString>)| match (text, &argument.value)
        {
            (Some(text), _) => text.as_ptr(),
            (None, Some(binary)) => binary.as_ptr().cast(),
            (None, None) => null(),
        };
        let length = |it: &Argument| it.value.as_ref().map_or(0, Vec::len) as c_int;
        let values = Vec::from_iter(arguments.iter().zip(&statement.texts).map(value));
        let types = Vec::from_iter(arguments.iter().map(|it| it.ty));
        let lengths = Vec::from_iter(arguments.iter().map(length));
        let formats = Vec::from_iter(arguments.iter().map(|it| c_int::from(it.is_binary)));
        let sent = unsafe {
            pq_sys::PQsendQueryParams(
                self.raw.as_ptr(),
                statement.sql.as_ptr(),
                arguments.len() as c_int,
                types.as_ptr(),
                values.as_ptr(),
                lengths.as_ptr(),
                formats.as_ptr(),
                rows as c_int,
            )
        };
        self.require(sent == 1)
    }

    /// libpq takes the request for chunks only just before it turns to that statement's results.
    fn count_down(&mut self, before_streamed: Option<usize>) {
        if before_streamed == Some(0) {
            unsafe { pq_sys::PQsetChunkedRowsMode(self.raw.as_ptr(), ROWS_PER_CHUNK) };
        }
        self.awaiting = Awaiting::Pipeline(before_streamed);
    }

    /// The next result of what was sent, which may be an error. `None` once all have come.
    pub fn receive(&mut self, is_interrupted: IsInterrupted<'_>) -> Result<Option<Reply>> {
        let raw = self.raw.as_ptr();
        while !matches!(self.awaiting, Awaiting::Nothing) {
            while unsafe { pq_sys::PQisBusy(raw) } == 1 {
                self.exchange_bytes(is_interrupted, WaitFor::Input);
                if self.is_abandoned {
                    self.awaiting = Awaiting::Nothing;
                    return self.require(false).map(|()| None);
                }
            }
            let reply = unsafe { Reply::own(pq_sys::PQgetResult(raw)) };
            if !self.is_open() {
                self.awaiting = Awaiting::Nothing;
                let cause = reply
                    .and_then(|it| it.error())
                    .filter(|it| it.code == Code::ConnectionFailed);
                return cause
                    .map_or_else(|| self.require(false), Err)
                    .map(|()| None);
            }
            match (reply.as_ref().map(Reply::status), &self.awaiting) {
                (None, &Awaiting::Pipeline(before)) => {
                    self.count_down(before.and_then(|it| it.checked_sub(1)))
                }
                (None, _) => self.awaiting = Awaiting::Nothing,
                (Some(ExecStatusType::PGRES_PIPELINE_SYNC), _) => {
                    self.awaiting = Awaiting::Nothing;
                    self.require(unsafe { pq_sys::PQexitPipelineMode(raw) } == 1)?;
                }
                (Some(ExecStatusType::PGRES_PIPELINE_ABORTED), _) => {}
                _ => return Ok(reply),
            }
        }
        Ok(None)
    }

    /// Sends and reads what the socket allows, after a short wait. Says whether all has been sent.
    fn exchange_bytes(&mut self, is_interrupted: IsInterrupted<'_>, goal: WaitFor) -> bool {
        let raw = self.raw.as_ptr();
        let has_output = unsafe { pq_sys::PQflush(raw) } == 1;
        if has_output || goal == WaitFor::Input {
            self.is_abandoned |= self.cancelled_at.is_some() && (self.is_insistent)();
            if is_interrupted()
                && self
                    .cancelled_at
                    .is_none_or(|it| it.elapsed() > BETWEEN_CANCELS)
            {
                self.cancel();
            }
            unsafe {
                // Sending may have read the awaited bytes already.
                if has_output || pq_sys::PQisBusy(raw) == 1 {
                    let until = pq_sys::PQgetCurrentTimeUSec() + MICROSECONDS_BETWEEN_CHECKS;
                    pq_sys::PQsocketPoll(pq_sys::PQsocket(raw), 1, has_output.into(), until);
                    pq_sys::PQconsumeInput(raw);
                }
            }
        }
        !has_output
    }

    /// Asks the server to end the running statement, whose error then comes as its result.
    pub fn cancel(&mut self) {
        self.cancelled_at = Some(Instant::now());
        unsafe {
            let request = pq_sys::PQcancelCreate(self.raw.as_ptr());
            pq_sys::PQcancelBlocking(request);
            pq_sys::PQcancelFinish(request);
        }
    }

    /// Sends data for a `COPY` that awaits it.
    pub fn copy(&mut self, data: &[u8], is_interrupted: IsInterrupted<'_>) -> Result<()> {
        for piece in data.chunks(1 << 20) {
            self.require(
                unsafe {
                    pq_sys::PQputCopyData(
                        self.raw.as_ptr(),
                        piece.as_ptr().cast(),
                        piece.len() as c_int,
                    )
                } == 1,
            )?;
            while self.is_open() && !self.exchange_bytes(is_interrupted, WaitFor::AllSent) {}
        }
        Ok(())
    }

    /// Ends a `COPY`. Its result is yet to be received.
    pub fn end_copy(&mut self, failure: Option<&CStr>) -> Result<()> {
        self.require(
            unsafe {
                pq_sys::PQputCopyEnd(self.raw.as_ptr(), failure.map_or(null(), CStr::as_ptr))
            } == 1,
        )
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: it is ours, and is not used again.
        unsafe { pq_sys::PQfinish(self.raw.as_ptr()) }
    }
}

/// A statement, with its text terminated as libpq needs it.
struct CStatement<'a> {
    sql: CString,
    arguments: &'a [Argument],
    texts: Vec<Option<CString>>,
}

impl<'a> CStatement<'a> {
    fn new(statement: &Statement<'a>) -> Result<Self> {
        let (sql, arguments) = match *statement {
            Statement::Text(sql, arguments) | Statement::Streamed(sql, arguments) => {
                (sql, arguments)
            }
            Statement::Parsed(sql) => (sql, &[][..]),
        };
        if arguments
            .iter()
            .flat_map(|it| &it.value)
            .map(Vec::len)
            .sum::<usize>()
            > MAX_STATEMENT_BYTES
        {
            return Err(Error::new(
                Code::LimitExceeded,
                "the values for one statement take more than 1 GB",
            ));
        }
        let text = |it: &Argument| {
            it.value
                .as_deref()
                .filter(|_| !it.is_binary)
                .map(terminated)
                .transpose()
        };
        Ok(Self {
            sql: terminated(sql)?,
            arguments,
            texts: arguments.iter().map(text).collect::<Result<_>>()?,
        })
    }
}

/// For a call on a connection that was closed or lost before it.
pub fn closed() -> Error {
    Error::new(Code::ConnectionFailed, "the connection is closed").hint("Connect again.")
}
