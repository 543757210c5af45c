namespace BattleSync.Scenes;

/// <summary>The agents whose poses have had news since the last frame. To stay small and quick, it may also have some that have not.</summary>
internal sealed class ChangedAgents
{
    private const int Places = 8192;

    private readonly bool[] changed = new bool[Places];

    public void Add(uint index) => changed[index % Places] = true;

    public bool Contains(uint index) => changed[index % Places];

    public void Clear() => Array.Clear(changed, 0, Places);
}
