"""Memory after a thousand visitors have come and gone."""

import asyncio

from benchmarks.report import judge, note
from benchmarks.servers import Server, serving
from benchmarks.students import AtLab

FIRST, VISITORS, AT_ONCE = 200, 1000, 4
TIDYING = 15  # Seconds. Bokeh drops a session within 2, and Panel collects it 5 later.


async def come_and_go(server: Server, seeds: range) -> None:
    for seed in seeds:
        one = AtLab(server, seed)
        await one.arrive(with_files=False)
        await one.change()
        one.tab.close()


async def level_after(server: Server, visitors: int) -> float:
    await asyncio.gather(
        *(come_and_go(server, range(i, visitors, AT_ONCE)) for i in range(AT_ONCE))
    )
    await asyncio.sleep(TIDYING)
    return server.megabytes()


async def measure(server: Server) -> None:
    note("At the start", f"{server.megabytes():.0f} MB")
    level = await level_after(server, FIRST)
    note(f"Its level, after {FIRST} visitors", f"{level:.0f} MB")
    after = await level_after(server, VISITORS)
    figure = f"{after:.0f} MB, {after / level - 1:+.0%}"
    judge(f"After {VISITORS:,} more", figure, "within 10%", after <= 1.1 * level)


def run() -> None:
    with serving("lab") as server:
        asyncio.run(asyncio.wait_for(measure(server), 600))
