"""Text that would act, and not merely be read, in a page, a spreadsheet, TeX, Markdown or a terminal."""

HOSTILE = (
    '=HYPERLINK("x")</script><script>document.title="run"</script><img src=x onerror=alert(1)>'
    "\\input{secret} | $\\frac{ %&#_^~ [a](b) {{7*7}} \x1b[2J\u202e 株"
)
