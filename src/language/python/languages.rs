//! The languages that run on this runtime, and what the model is told of them.

use super::Python;
use crate::language::{Language, Support};

pub(super) const VERSION: &str = "3.15.0";

/// By the names that they are imported under.
pub(super) const PACKAGES: &[&str] = &[
    "numpy",
    "pandas",
    "scipy",
    "sklearn",
    "statsmodels",
    "matplotlib",
    "seaborn",
    "sympy",
    "mpmath",
    "networkx",
    "PIL",
    "openpyxl",
    "xlsxwriter",
    "xlrd",
    "pyxlsb",
    "docx",
    "pptx",
    "pypdf",
    "pdfplumber",
    "pdfminer",
    "pdf2image",
    "reportlab",
    "lxml",
    "bs4",
    "html5lib",
    "defusedxml",
    "xmltodict",
    "yaml",
    "tomli_w",
    "jinja2",
    "tabulate",
    "regex",
    "dateutil",
    "pytz",
    "requests",
    "httpx",
    "charset_normalizer",
    "patsy",
    "formulaic",
    "joblib",
    "cloudpickle",
    "attrs",
    "more_itertools",
    "toolz",
    "tqdm",
    "fontTools",
    "packaging",
    "typing_extensions",
];

pub(in crate::language) const PYTHON: Language = Language {
    name: "python3",
    aliases: &["python", "py", "python3.12", "python3.14", "python3.15"],
    extensions: &["py"],
    support: Some(Support {
        runtime: &Python,
        version: VERSION,
        packages: PACKAGES,
        differences: &[
            "No sockets or fork. Threads, executors and pools run one after another; asyncio works.",
            "subprocess and os.system start the commands in /usr/bin. A process ends with its cell.",
            "pandas is version 3. Parquet works through read_parquet and to_parquet, without pyarrow.",
            "Open matplotlib figures come back as images and are then closed. Text in any major \
             script, and emoji, needs no choice of font in matplotlib, Pillow or reportlab.",
            "Memory is 32-bit: under 2 GiB an array, 4 GiB in all. Integers, indices and counts are \
             int64, but np.intp has 32 bits and sys.maxsize is 2**31 - 1: use math.inf for infinity.",
            "numpy gives no floating-point warnings, errstate cannot raise, and NaN cast to an \
             integer is 0: check with np.isfinite.",
            "Local time is that of os.environ['TZ'], or else UTC. After changing it, call time.tzset(). The only locale is C.",
            "Ties in numpy's and pandas' default sort may fall in another order: pass kind='stable'.",
            "About half native speed, on one core. decimal's ** and % are far slower.",
        ],
    }),
};

pub(in crate::language) const SQLITE: Language = Language {
    name: "sqlite",
    aliases: &["sql", "sqlite3"],
    extensions: &["sql"],
    support: Some(Support {
        runtime: &Python,
        version: "3.54.1",
        packages: &[],
        differences: &[
            "Starts on a database in memory, which Python cells cannot see. Use .open FILE or \
             ATTACH for a file.",
            "A cell stops at its first error.",
            "Dot commands: .backup .bail .databases .dump .exit .headers .import .indexes .mode \
             .nullvalue .once .open .output .print .quit .read .save .schema .separator .tables \
             .timeout .unlock. No extensions, readfile or generate_series.",
        ],
    }),
};
