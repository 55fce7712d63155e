"""Archives, copies and checksums."""

import hashlib
import pickle
import shutil
from pathlib import Path

from shop import orders

Path("data/2026").mkdir(parents=True)
Path("data/2026/ž.csv").write_text("a,b\n1,2\n" * 10_000)
shutil.copytree("data", "copy")
for kind in ("zip", "gztar", "xztar", "bztar"):
    shutil.unpack_archive(shutil.make_archive("backup", kind, "copy"), kind)
    print(
        [hashlib.sha256(path.read_bytes()).hexdigest()[:12] for path in Path(kind).rglob("*.csv")]
    )
shutil.rmtree("copy")
print(Path("copy").exists(), pickle.loads(pickle.dumps(orders(3))).revenue.tolist())
