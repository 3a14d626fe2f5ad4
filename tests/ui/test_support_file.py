import zipfile


def test_one_button_saves_the_support_file(teacher, tmp_path):
    teacher.go("Connect")
    teacher.press("Save a support file…")
    teacher.file(tmp_path / "help.zip")
    assert "Send it with your question" in teacher.notice
    with zipfile.ZipFile(tmp_path / "help.zip") as archive:
        assert {"versions.txt", "rig.toml"} <= set(archive.namelist())
