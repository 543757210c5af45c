using System.IO;

namespace BattleSync.Tests.Client;

internal static class IdentityTests
{
    private static readonly PlayerIdentity Ira = PlayerIdentity.Create().WithSession("abc", [1, 2]).WithClaim("abc", "", [3]).WithClaim("abc", "två kungar", [4]);

    [Test]
    private static void AReleasedIdentityOpensWhole()
    {
        var read = PlayerIdentity.Import("# A player.\nsecret 00ff\nsession abc 0102\nclaim abc 03\nclaim abc 04 två kungar\n");
        Check.Same([1, 2, 3, 4], new[] { read.SessionAt("abc"), read.ClaimTo("abc", ""), read.ClaimTo("abc", "två kungar") }.SelectMany(b => b).Select(b => (int)b));
        Check.That(read.Export().Contains("\nsecret 00ff\n"));
    }

    [Test]
    private static void AnIdentityThatIsCutShortIsRefusedWhereverItIsCut()
    {
        string saved = Ira.WithDelivery("abc", 1798208713383273).Export();
        Check.That(PlayerIdentity.Import(saved.TrimEnd()).HasHad("abc", 1798208713383273));
        for (int length = 0; length < saved.TrimEnd().Length; length++)
        {
            Check.That(Check.Throws<FormatException>(() => PlayerIdentity.Import(saved.Substring(0, length))).Message.Contains("damaged"));
        }
        // One of version 1 may lose its later lines unnoticed, but never becomes another player.
        string released = "# A player.\nsecret 0123456789abcdef0123456789abcdef";
        Check.That(PlayerIdentity.Import(released).Export().Contains(released.Split('\n')[1]));
        for (int length = 0; length < released.Length; length++)
        {
            Check.Throws<FormatException>(() => PlayerIdentity.Import(released.Substring(0, length)));
        }
    }

    [Test]
    private static void SavingReplacesTheFileAndLoadingRefusesAnEmptyOne()
    {
        string folder = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName()), path = Path.Combine(folder, "identity.txt");
        PlayerIdentity.Load(path).Save(path);
        Ira.Save(path);
        Check.Equal(Ira.Export(), PlayerIdentity.Load(path).Export());
        Check.Same([path], Directory.GetFiles(folder));
        File.Move(path, path + ".partial");
        Check.Equal(Ira.Export(), PlayerIdentity.Load(path).Export(), "what a replacement that failed halfway leaves");
        File.WriteAllText(path, "");
        Check.Throws<FormatException>(() => PlayerIdentity.Load(path));
        Directory.Delete(folder, recursive: true);
    }

    [Test]
    private static void NoBreakSpacesFromAWebPageAreSpaces()
    {
        string saved = Ira.Export();
        Check.Equal(saved, PlayerIdentity.Import(saved.Replace(' ', '\u00A0')).Export());
        Check.Equal(saved, PlayerIdentity.Import(saved.Replace("secret ", "secret\u00A0 ").Replace("claim ", "claim\u00A0")).Export());
    }

    [Test]
    private static void ALobbysOwnNoBreakSpaceIsKept()
    {
        var read = PlayerIdentity.Import(Ira.WithClaim("abc", "två\u00A0kungar", [5]).Export());
        Check.Same<byte>([4], read.ClaimTo("abc", "två kungar"));
        Check.Same<byte>([5], read.ClaimTo("abc", "två\u00A0kungar"));
    }

    [Test]
    private static void ALineThatEndsInNulsIsDamaged()
    {
        foreach (string text in new[] { "\nsecret a4d5\0\0\0", "secret a\nclaim abc 04 två\0\0", "secret a\nsession abc 01\0\0" })
        {
            Check.That(Check.Throws<FormatException>(() => PlayerIdentity.Import(text)).Message.Contains("line 2"));
        }
        Check.Equal(Ira.Export(), PlayerIdentity.Import(Ira.Export() + "\0\0\0").Export(), "a file with NULs after its last line");
    }
}
