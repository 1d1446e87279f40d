"""Terms that tell nothing of what a text is about. They stay terms, and are only left out of summaries."""

EMPTY_WORDS = frozenset(
    """
    때 전 후 뒤 앞 중 내 외 간 속 안 위 등 쪽 편 점 말 듯 것 거 수 번 날 곳 데 일 적 건 게 분 측 겸
    정도 경우 때문 동안 다음 이번 저번 지난번 처음 마지막 지금 요즘 현재 최근 이전 이후 이상 이하 당시
    오늘 어제 내일 올해 이날 나중 그동안 원래 평소 대부분 부분 자체 기타 일부 전체 해당 관련 각종 사실
    가지 나름 다행 덕분 대신 무엇 생각 느낌
    하다 되다 있다 같다 그렇다 이렇다 어떻다 그러다 많다
    진짜 정말 너무 넘 완전 엄청 아주 매우 되게 그냥 걍 좀 조금 약간 다 더 또 잘 다시 훨 훨씬 딱 많이
    솔직히 전혀 하도 왜 설마 혹여 및 또는
    """.split()
)
