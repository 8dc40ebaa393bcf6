//! Settings that take one of a few words.

/// Declares a setting that is one of a few words, the first of them its default.
macro_rules! choice {
    ($name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        pub enum $name { #[default] $($variants)* }
    };
}
pub(super) use choice;
