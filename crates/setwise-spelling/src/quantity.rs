//! `quantity`: Kubernetes' amounts, such as `500m` and `1Gi`.

use setwise_model::{Spelling, number};

use crate::number::{digits, split_amount, split_sign};

const POWERS_OF_TEN: [(&str, i64); 9] =
    [("n", -9), ("u", -6), ("m", -3), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];
const POWERS_OF_1024: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

pub(crate) struct Quantity;

impl Spelling for Quantity {
    fn canonical(&self, text: &str) -> Option<String> {
        let (sign, unsigned) = split_sign(text);
        let (amount, suffix) = split_amount(unsigned);
        let exact = if let Some((_, power)) = POWERS_OF_TEN.iter().find(|entry| entry.0 == suffix) {
            format!("{sign}{amount}e{power}")
        } else if let Some(index) = POWERS_OF_1024.iter().position(|&unit| unit == suffix) {
            let (whole, decimals) = digits(amount)?;
            format!("{sign}{}e-{decimals}", whole.checked_mul(1024_u128.pow(index as u32 + 1))?)
        } else {
            text.into()
        };
        number::canonical(&exact).ok()
    }

    fn is_numeric(&self) -> bool {
        true
    }
}
